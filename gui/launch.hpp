// Starts the window as the command line asks.
#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"

namespace blomers::gui {

/// What is empty was not given.
struct Options {
  std::string server;
  std::string token_file;
  std::vector<std::string> agents;
  std::string view;
  std::vector<std::string> nodes;
  std::string job;
  std::string span;
  bool forecast = false;
  bool tray = false;
  std::string theme;
  std::string size;
  std::string screenshot;
  std::string job_file;
};

/// Returns when the window is closed, or the screenshot is saved. Throws an Error with the cause.
ExitStatus launch(const Options& options);

}  // namespace blomers::gui
