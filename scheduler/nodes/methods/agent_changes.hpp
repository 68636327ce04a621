// Asks agents for what only their administrator may ask, and tells the audit log what came of it.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "db/scheduler/group_commit.hpp"
#include "scheduler/nodes/live_pool.hpp"
#include "wire/single_call.hpp"

namespace blomers::service {

struct AgentChange {
  std::string node;                    ///< the ID of a node that the agents serve
  std::vector<std::string> addresses;  ///< of agents that are up; all must succeed
  std::string method;
  std::string action;  ///< in the audit log; empty if the call changes nothing
  std::string subject;
  Seconds timeout = wire::default_call_timeout;
  /// Is called after success, and may change what is answered and logged.
  std::function<void(Json& result, std::string& subject)> on_result;
};

/// An enrolled agent obeys its scheduler. One that is dialled on a port cannot tell who calls, so it is
/// asked again on its Unix socket, where the kernel says.
class AgentChanges {
 public:
  AgentChanges(wire::EventLoop& loop, const Clock& clock, db::Database& database, GroupCommit& commits,
               nodes::LivePool& pool);

  /// Answers `call` with the agents' result. Until that is known, and if it never is, the action in the audit
  /// log ends in ".unconfirmed"; after a refusal it ends in ".refused".
  void make(const wire::Call& call, const AgentChange& change, const Json& params);

 private:
  struct Request;
  using SharedRequest = std::shared_ptr<Request>;

  void ask_all(const SharedRequest& request, std::int64_t audit_id);
  void ask(const SharedRequest& request, const std::string& address, const wire::OnAnswer& on_answer);
  void send(const SharedRequest& request, wire::Connection& agent, const wire::OnAnswer& on_answer);
  void ask_on_socket(const SharedRequest& request, const std::string& socket,
                     const wire::OnAnswer& on_answer);

  wire::EventLoop& loop_;
  const Clock& clock_;
  db::AuditLog audit_;
  GroupCommit& commits_;
  nodes::LivePool& pool_;
  std::list<std::optional<wire::SingleCall>> socket_calls_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace blomers::service
