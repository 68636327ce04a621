// An agent's state folder, which processes that serve different resources of one node may share.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/file.hpp"
#include "subagents/service/settings/settings.hpp"

namespace blomers::agent {

class StateFolder {
 public:
  /// Makes the folder and the node's ID if need be. Throws if another process serves one of the
  /// resources from it.
  explicit StateFolder(const StartupSettings& startup);

  const std::string& node_id() const { return node_id_; }
  /// For a clone: makes a new ID, or takes the one that another process has just made. False if the
  /// ID is a setting.
  bool replace_node_id();
  /// control.sock for the first process to come, and one such as cpu.sock for each that serves a part.
  const std::vector<std::filesystem::path>& sockets() const { return sockets_; }

 private:
  FileDescriptor locks_;
  std::filesystem::path id_file_;  ///< empty if the ID is a setting
  std::string node_id_;
  std::vector<std::filesystem::path> sockets_;
};

}  // namespace blomers::agent
