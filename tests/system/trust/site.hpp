// What the tests of enrolment, access and faults share.
#pragma once

#include <gmock/gmock.h>

#include "core/json.hpp"
#include "tests/support/services/services.hpp"
#include "wire/client.hpp"

namespace blomers::test {

using testing::HasSubstr;
using testing::Not;

Words operator+(Words first, const Words& second);

/// The agent's own command line for what "blomers invite" printed.
Words join_command(const std::string& printed);
Words invite_node(const RunningScheduler& scheduler, const Words& options = {});

/// An agent on a made-up machine, with a system ID of its own.
class Machine : public FakeMachine, public RunningService {
 public:
  explicit Machine(const std::string& name, const Words& flags = {});

  Outcome join(const Words& command) const;
  /// Stops, takes over the other's state folder as a cloned disk would, and starts again.
  void become_clone_of(const Machine& original);
  void set_system_id(const std::string& id) const;
  [[nodiscard]] bool state_becomes(const std::string& state) const;
};

/// Params of jobs.submit for a job that stays in the queue.
Json waiting_job(const std::string& name);
/// Of queued and finished jobs, sorted.
Words job_names(wire::Client& scheduler);

/// The error code and message that `call` is answered with; "accepted" if there is none.
std::string refusal_of(wire::Client& client, std::string_view method, const Json& params = nullptr);

/// "STATUS BODY" of an HTTP exchange.
std::string fetch(const std::string& url, const Words& options = {}, const Words& wrapper = {});

}  // namespace blomers::test
