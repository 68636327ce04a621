// Real agents and schedulers for system tests, each on a port that the kernel chose.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/json_fwd.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::test {

using Words = std::vector<std::string>;

class RunningService {
 public:
  /// Starts `program` with a state folder of its own, and waits until it listens.
  RunningService(std::string program, Words flags);

  /// After `process().stop()` or `kill()`: starts it again with the same state and port.
  void start();
  void kill();

  Process& process() { return *process_; }
  const ScratchFolder& folder() const { return folder_; }
  std::string state_dir() const { return folder_ / "state"; }
  const std::string& address() const { return address_; }
  std::string socket() const { return folder_ / "state/control.sock"; }

  /// Calls a method on the Unix socket, and so as an administrator.
  Json call(std::string_view method, const Json& params) const;
  Json call(std::string_view method) const;
  /// Runs "blomers --server SOCKET" with these words.
  Outcome blomers(const Words& words) const;

 private:
  std::string program_;
  Words flags_;
  ScratchFolder folder_;
  std::string address_ = "127.0.0.1:" + std::to_string(free_port());
  std::optional<Process> process_;
};

class RunningScheduler : public RunningService {
 public:
  explicit RunningScheduler(Words flags = {}) : RunningService("blomers-scheduler", std::move(flags)) {}

  /// The entry of nodes.list with this name, or null.
  Json node(const std::string& name) const;
  [[nodiscard]] bool node_becomes(const std::string& name, const std::string& status) const;
  /// The state in jobs.list of the latest job of this name; empty if there is none.
  std::string job_state(const std::string& name) const;
};

/// A made-up machine for "--root", whose measures do not depend on this one's load.
class FakeMachine {
 public:
  FakeMachine(int cores, Bytes memory, double busy_share = 0);
  std::string root() const { return folder_.path(); }
  const ScratchFolder& machine() const { return folder_; }

 private:
  ScratchFolder folder_;
};

/// It is dedicated unless `flags` say otherwise, since tasks that yield would starve beside other tests.
class RunningAgent : private FakeMachine, public RunningService {
 public:
  explicit RunningAgent(const std::string& name, int cores = 4, double busy_share = 0,
                        const Words& flags = {});

  using FakeMachine::machine;
};

}  // namespace blomers::test
