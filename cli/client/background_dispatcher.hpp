// A dispatcher in the background of a command, which shows each task's output when it ends.
#pragma once

#include <future>

#include "core/arguments/command_line.hpp"
#include "dispatch/dispatcher/delegation/delegation_follower.hpp"
#include "dispatch/dispatcher/dispatcher.hpp"
#include "wire/net/loop_thread.hpp"

namespace blomers::cli {

void declare_engine_options(const Command& command, dispatch::EngineSettings& settings);

/// "render[3] on n1 exited with status 2", safe for a terminal.
std::string describe_end(const orders::Order& order, const orders::Status& status);

class BackgroundDispatcher {
 public:
  /// Gets each order as it comes, with a running status, and again when it has ended. On another thread.
  using Observer = std::function<void(const orders::Order&, const orders::Status&)>;

  /// Returns once the scheduler knows of it. Throws an Error if it is refused. With an `observer`, it shows
  /// nothing itself.
  BackgroundDispatcher(const wire::Target& scheduler, const dispatch::EngineSettings& settings,
                       const dispatch::Dispatcher::Scope& scope, bool show_output, Observer observer = {});

  const dispatch::Spool& spool() const { return dispatcher_.spool(); }

  /// The jobs have ended: shows what output is left, and clears their files from the nodes.
  void finish();

 private:
  void take_end(const orders::Order& order, const orders::Status& status);
  void show(const orders::Order& order, const orders::Status& status) const;

  bool show_output_;
  Observer observer_;
  std::optional<std::promise<std::string>> first_answer_{std::in_place};
  wire::EventLoop loop_;
  dispatch::Dispatcher dispatcher_;
  dispatch::DelegationFollower follower_;
  /// A reader that pauses, such as a pager, must not hold up the tasks.
  Worker printer_{1, SIZE_MAX};
  std::optional<wire::LoopThread> thread_;
};

/// Copies a file from `offset` on to a descriptor, and gives the offset that it reached.
std::int64_t copy_file_from(const std::string& path, std::int64_t offset, int descriptor);

}  // namespace blomers::cli
