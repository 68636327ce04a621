#include "scheduler/execution/methods/dispatch_methods.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "protocol/orders/json.hpp"
#include "protocol/orders/order_list.hpp"
#include "scheduler/queue/submission.hpp"
#include "wire/connection.hpp"

namespace blomers::service {
namespace {

/// The session of the dispatcher on each connection.
using Sessions = std::map<const wire::Connection*, SessionId>;

std::string short_text(const Json& params, std::string_view key) {
  auto text = required_member<std::string>(params, key);
  if (text.empty() || text.size() > 4096) refuse_member(key, "from 1 to 4096 bytes");
  return text;
}

void send_batch(const std::weak_ptr<wire::Connection>& to, bool compact, const OrderBatch& batch) {
  const std::shared_ptr<wire::Connection> connection = to.lock();
  if (!connection) return;
  // Access that was revoked since it attached must bring no more commands.
  if (connection->caller().role < wire::Role::submitter) return connection->close("its access has ended");
  Json message;
  if (!batch.orders.empty()) message["orders"] = orders::order_list_to_json(batch.orders, compact);
  if (!batch.ended.empty()) message["ended"] = batch.ended;
  connection->notify("dispatch.orders", message);
}

void hang_up(const std::weak_ptr<wire::Connection>& on) {
  if (const auto connection = on.lock()) connection->close("its lease has run out");
}

void answer_attach(TaskExecution& execution, const std::shared_ptr<Sessions>& sessions,
                   const wire::Call& call) {
  const Json& params = call.params();
  const std::shared_ptr<wire::Connection> connection = call.connection();
  if (!connection) return;
  const bool leases = optional_member<bool>(params, "leases").value_or(false);
  Dispatcher dispatcher{.user = call.caller().user,
                        .name = short_text(params, "name"),
                        .claimant = short_text(params, "claimant"),
                        .host = short_text(params, "host"),
                        .spool = short_text(params, "spool"),
                        .on_scheduler_host = connection->credentials().local,
                        .all_jobs = !params.contains("key") && !params.contains("jobs"),
                        .key = optional_member<std::string>(params, "key").value_or(""),
                        .leases = leases,
                        .send = std::bind_front(send_batch, std::weak_ptr(connection), leases),
                        .hang_up = std::bind_front(hang_up, std::weak_ptr(connection))};
  if (params.contains("jobs")) {
    for (const queue::JobId id : job_ids_in(params)) dispatcher.jobs.insert(id);
  }
  const SessionId session = (*sessions)[connection.get()] = execution.attach(std::move(dispatcher));
  connection->on_close(
      [&execution, sessions, session, key = connection.get()](const std::string& /*reason*/) {
        sessions->erase(key);
        execution.detach(session);
      });
  call.reply({{"user", call.caller().user}});
}

/// Every message renews the lease. Gives the caller's session, or 0 if it has none.
SessionId renew(TaskExecution& execution, const Sessions& sessions, const wire::Call& call) {
  const auto found = sessions.find(call.connection().get());
  if (found == sessions.end()) return 0;
  execution.renew(found->second);
  return found->second;
}

void answer_report(TaskExecution& execution, SessionId session, const wire::Call& call) {
  std::vector<AttemptReport> reports;
  for (const Json& entry : member(call.params(), "reports"))
    reports.push_back({required_member<std::string>(entry, "attempt"), orders::status_from_json(entry)});
  execution.report(call.caller().user, session, reports, [call] { call.reply(Json::object()); });
}

void answer_recover(TaskExecution& execution, const wire::Call& call) {
  const std::string folder = short_text(call.params(), "folder");
  for (const Json& end : member(call.params(), "ends")) {
    const orders::Status status = orders::status_from_json(end);
    const db::AttemptRow row{
        .id = required_member<AttemptId>(end, "attempt"),
        .job = parse_number<queue::JobId>(folder.substr(0, folder.find('-'))).value_or(0),
        .task = short_text(end, "task"),
        .nodes = string_list_member(end, "nodes"),
        .cores = required_member<int>(end, "cores"),
        .given = status.started.value_or(Timestamp{}),
        .promised_end = status.started.value_or(Timestamp{}) + status.real.value_or(Seconds{0}),
        .host = short_text(call.params(), "host"),
        .spool = short_text(call.params(), "spool")};
    const auto is_name = [](const std::string& node) { return !node.empty() && printable(node) == node; };
    if (status.started && row.cores > 0 && !row.nodes.empty() && std::ranges::all_of(row.nodes, is_name))
      execution.recover(call.caller().user, row, status);
  }
  call.reply(Json::object());
}

void answer_claim(TaskExecution& execution, const wire::Call& call) {
  Json granted = Json::array();
  for (const std::string& stem : string_list_member(call.params(), "attempts")) {
    if (execution.claim(call.caller().user, stem)) granted.push_back(stem);
  }
  call.reply({{"granted", std::move(granted)}});
}

void answer_grow(TaskExecution& execution, const wire::Call& call) {
  const auto answer = [call](JobGrowth::Verdict verdict, const std::string& message) {
    using enum JobGrowth::Verdict;
    if (verdict == refused) return call.fail(wire::Fault::invalid_params, message);
    const char* const name = verdict == grown ? "grown" : verdict == started ? "started" : "over";
    call.reply({{"verdict", name}, {"message", message}});
  };
  const Json& params = call.params();
  execution.growth().grow({call.caller().user, short_text(params, "attempt"),
                           required_member<std::string>(params, "text"),
                           string_list_member(params, "replaces"),
                           optional_member<std::string>(params, "warnings").value_or(""), answer});
}

}  // namespace

void add_dispatch_methods(wire::Methods& methods, TaskExecution& execution) {
  constexpr auto submitter = wire::Role::submitter;
  const auto sessions = std::make_shared<Sessions>();
  methods.add("dispatch.attach", submitter, "name claimant host spool key jobs leases",
              std::bind_front(answer_attach, std::ref(execution), sessions));
  methods.add("dispatch.restored", submitter, "", [&execution](const wire::Call& call) {
    call.reply({{"folders", execution.restored_folders(call.caller().user)}});
  });
  methods.add("dispatch.recover", submitter, "folder ends host spool",
              std::bind_front(answer_recover, std::ref(execution)));
  methods.add("dispatch.renew", submitter, "", [&execution, sessions](const wire::Call& call) {
    renew(execution, *sessions, call);
    call.reply(Json::object());
  });
  methods.add("dispatch.report", submitter, "reports", [&execution, sessions](const wire::Call& call) {
    answer_report(execution, renew(execution, *sessions, call), call);
  });
  methods.add("dispatch.grow", submitter, "attempt text replaces warnings",
              [&execution, sessions](const wire::Call& call) {
                renew(execution, *sessions, call);
                answer_grow(execution, call);
              });
  methods.add("dispatch.claim", submitter, "attempts", [&execution, sessions](const wire::Call& call) {
    renew(execution, *sessions, call);
    answer_claim(execution, call);
  });
}

}  // namespace blomers::service
