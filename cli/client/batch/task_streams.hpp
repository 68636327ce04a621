// Shell text that joins a task's standard streams to ours, through named pipes on its node.
#pragma once

#include <optional>
#include <string>

namespace blomers::cli {

struct WindowSize {
  int rows = 0;
  int columns = 0;

  friend bool operator==(const WindowSize&, const WindowSize&) = default;
};

/// The task stays an ordinary one, under its supervisor and its limits. Its engine only carries bytes, with a
/// second command on the same node. The pipes lie in a folder that only the user can enter.
class TaskStreams {
 public:
  TaskStreams();

  /// The task's command. It waits for `join_command`, but gives up after two minutes. With a `terminal`,
  /// script(1) of util-linux gives `command` a pseudo-terminal.
  std::string task_command(const std::string& command, const std::optional<WindowSize>& terminal) const;

  // These mean the same to every login shell.

  /// Copies its own input to the task, and the task's output and errors to its own, until the task ends.
  std::string join_command() const;
  std::string resize_command(WindowSize size) const;

 private:
  std::string folder_;
};

}  // namespace blomers::cli
