// A scheduler and an agent that say what a test tells them to, around a real dispatcher and supervisor.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "protocol/orders/order.hpp"
#include "protocol/orders/task_report.hpp"
#include "tests/system/dispatch/test_pool.hpp"
#include "wire/server.hpp"

namespace blomers::test {

/// They serve only while the test is in `until`. Attempts are known by their stems.
class ScriptedPeers {
 public:
  /// `pool` gives the engine and the user's folder. Its own scheduler and agents stay idle.
  explicit ScriptedPeers(const TestPool& pool);

  [[nodiscard]] bool until(const std::function<bool()>& condition);

  /// Kills any earlier one, and returns when the new one has attached. `prefix` runs it.
  void start_dispatcher(const Words& prefix = {});
  void kill_dispatcher() { dispatcher_.reset(); }
  /// A leased order for n1, which names our agent.
  orders::Order order_for(std::int64_t attempt, const std::string& command) const;
  void give(const orders::Order& order);
  /// Waits for the dispatcher to report an end, and takes it out of `reports`.
  orders::Status end_of(const orders::Order& order);

  void start_agent();
  void stop_agent() { agent_.reset(); }
  void ask_to_stop(const orders::Order& order);

  // What they do.
  bool knows_leases = true;
  bool grants_claims = true;
  bool grants_permits = true;
  bool agent_hangs = false;

  // What they have been told.
  int renewals = 0;
  std::set<std::string> claims;
  std::map<std::string, orders::Status> reports;
  std::set<std::string> withdrawn;
  std::map<std::string, orders::TaskReport> agent_reports;
  std::vector<wire::Call> unanswered;  ///< while the agent hangs

 private:
  void serve_as_scheduler();
  void serve_as_agent();

  const TestPool& pool_;
  ScratchFolder sockets_;
  wire::EventLoop loop_;
  wire::Methods methods_;
  wire::Server scheduler_;
  std::optional<wire::Server> agent_;
  std::weak_ptr<wire::Connection> to_dispatcher_;
  std::weak_ptr<wire::Connection> to_supervisor_;
  std::optional<Process> dispatcher_;
};

}  // namespace blomers::test
