#include "scheduler/execution/dispatch_methods.hpp"

#include "core/json.hpp"
#include "protocol/orders/json.hpp"
#include "scheduler/queue/submission.hpp"
#include "wire/connection.hpp"

namespace blomers::service {
namespace {

std::string short_text(const Json& params, std::string_view key) {
  auto text = required_member<std::string>(params, key);
  if (text.empty() || text.size() > 4096) refuse_member(key, "from 1 to 4096 bytes");
  return text;
}

void send_batch(const std::weak_ptr<wire::Connection>& to, const OrderBatch& batch) {
  const std::shared_ptr<wire::Connection> connection = to.lock();
  if (!connection) return;
  // Access that was revoked since it attached must bring no more commands.
  if (connection->caller().role < wire::Role::submitter) return connection->close("its access has ended");
  Json message;
  for (const orders::Order& order : batch.orders) message["orders"].push_back(orders::order_to_json(order));
  if (!batch.ended.empty()) message["ended"] = batch.ended;
  connection->notify("dispatch.orders", message);
}

void answer_attach(TaskExecution& execution, const wire::Call& call) {
  const Json& params = call.params();
  const std::shared_ptr<wire::Connection> connection = call.connection();
  if (!connection) return;
  Dispatcher dispatcher{.user = call.caller().user,
                        .name = short_text(params, "name"),
                        .claimant = short_text(params, "claimant"),
                        .host = short_text(params, "host"),
                        .spool = short_text(params, "spool"),
                        .on_scheduler_host = connection->credentials().local,
                        .all_jobs = !params.contains("key") && !params.contains("jobs"),
                        .key = optional_member<std::string>(params, "key").value_or(""),
                        .send = std::bind_front(send_batch, std::weak_ptr(connection))};
  if (params.contains("jobs")) {
    for (const queue::JobId id : job_ids_in(params)) dispatcher.jobs.insert(id);
  }
  const Dispatchers::SessionId session = execution.attach(std::move(dispatcher));
  connection->on_close([&execution, session](const std::string& /*reason*/) { execution.detach(session); });
  call.reply({{"user", call.caller().user}});
}

void answer_report(TaskExecution& execution, const wire::Call& call) {
  std::vector<AttemptReport> reports;
  for (const Json& entry : member(call.params(), "reports"))
    reports.push_back({required_member<std::string>(entry, "attempt"), orders::status_from_json(entry)});
  execution.report(call.caller().user, reports, [call] { call.reply(Json::object()); });
}

}  // namespace

void add_dispatch_methods(wire::Methods& methods, TaskExecution& execution) {
  methods.add("dispatch.attach", wire::Role::submitter, "name claimant host spool key jobs",
              std::bind_front(answer_attach, std::ref(execution)));
  methods.add("dispatch.report", wire::Role::submitter, "reports",
              std::bind_front(answer_report, std::ref(execution)));
}

}  // namespace blomers::service
