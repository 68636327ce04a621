// A primary scheduler, its standby, and what uses them.
#pragma once

#include <gmock/gmock.h>

#include <array>

#include "core/json.hpp"
#include "tests/system/standby/switch.hpp"
#include "wire/client.hpp"

namespace blomers::test {

/// One scheduler of a pair.
class Head {
 public:
  Head(Words wrapper, std::string address, const std::string& settings);

  /// `flags` are kept for later starts. Waits until it listens.
  void start(const Words& flags = {});
  void kill();
  Process& process() { return *process_; }

  const std::string& address() const { return address_; }
  std::string state_dir() const { return folder_ / "state"; }
  std::string socket() const { return folder_ / "state/control.sock"; }
  Words command_line(const Words& flags) const;

  /// On its own socket, whatever its role.
  Json call(std::string_view method, const Json& params = nullptr) const;
  /// "ROLE, STATE OF THE STANDBY"; empty if it does not answer.
  std::string standing() const;
  [[nodiscard]] bool becomes(const std::string& wanted) const;
  /// Sorted.
  Words job_names() const;

 private:
  Words wrapper_;
  std::string address_;
  Words flags_;
  ScratchFolder folder_;
  std::optional<Process> process_;
};

/// Where a pair's three machines are. With no switch, all are this one.
struct Placement {
  Switch* network = nullptr;
  int first = 0;  ///< the two heads' machines, and then the node's
};

class Pair {
 public:
  /// Starts the first head. `settings` go in the [standby] table of both.
  explicit Pair(Placement placement = {}, const std::string& settings = "");

  /// Joins the second head: by invitation if there is a switch, and else by the socket.
  void start_standby();
  /// Enrols an agent on the node's machine, and starts a dispatcher there. Both are given the first head.
  void start_node();
  /// Until both say that the standby is in step. Gives the primary.
  Head& await_in_step();
  Head& other_than(const Head& head) { return &head == heads.data() ? heads[1] : heads[0]; }

  /// Runs blomers with `--server server` on the node's machine, as a user whose home is the pair's.
  Outcome blomers(const std::string& server, const Words& words, const std::string& token = "") const;
  Launch as_user(const std::string& token = "") const;
  /// A new token of the user who runs the tests.
  std::string new_token() const;
  /// Like that of "blomers --server" for the first head.
  wire::Target following_target(const std::string& token) const;
  Words on_node(const Words& words) const;

  /// Params of jobs.submit. Its one task adds its name to `marks`, and then runs `then`.
  Json marking_job(const std::string& name, const std::string& then) const;
  Words marks() const;

  Placement place;
  ScratchFolder folder;
  std::array<Head, 2> heads;

 private:
  FakeMachine machine_{16, gibibytes(16)};
  std::optional<Process> agent_;
  std::optional<Process> dispatcher_;
};

/// Params of jobs.submit for a job that stays in the queue.
Json queued_job(const std::string& name);
Words concatenated(Words first, const Words& second);

}  // namespace blomers::test
