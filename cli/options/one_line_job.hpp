// A job of one task, or a sweep of them, given on the command line.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/arguments/command_line.hpp"
#include "core/json_fwd.hpp"

namespace blomers::cli {

class OneLineJob {
 public:
  void declare_options(const Command& command);

  bool has_command() const { return !fields_.at("command").empty(); }
  bool has_options() const;
  /// The params of jobs.submit. Throws an InputError.
  Json submission() const;

 private:
  std::string name_;
  std::map<std::string, std::string> fields_;              ///< by their names in a job file
  std::map<std::string, std::vector<std::string>> lists_;  ///< likewise
};

}  // namespace blomers::cli
