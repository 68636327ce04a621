#include "tests/system/dispatch/scripted_peers.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "protocol/orders/json.hpp"

namespace blomers::test {

ScriptedPeers::ScriptedPeers(const TestPool& pool) : pool_(pool), scheduler_(loop_, {&methods_}) {
  serve_as_scheduler();
  serve_as_agent();
  scheduler_.listen(wire::Endpoint::unix_socket(sockets_ / "scheduler.sock"));
  start_agent();
}

bool ScriptedPeers::until(const std::function<bool()>& condition) {
  wire::Timer tick(loop_, [] {});
  tick.repeat(Seconds{0.02});
  const Instant deadline = system_clock().monotonic() + patience;
  bool holds = false;
  loop_.run_until([&] { return (holds = condition()) || system_clock().monotonic() > deadline; });
  return holds;
}

void ScriptedPeers::start_dispatcher(const Words& prefix) {
  Words words = pool_.dispatching({"dispatch"});
  std::ranges::find(words, "--server")[1] = sockets_ / "scheduler.sock";
  words.insert(words.begin(), prefix.begin(), prefix.end());
  to_dispatcher_.reset();
  dispatcher_.emplace(words);
  if (!until([this] { return !to_dispatcher_.expired(); }))
    throw Error("no dispatcher came: " + dispatcher_->errors());
}

orders::Order ScriptedPeers::order_for(std::int64_t attempt, const std::string& command) const {
  return {.job = 1,
          .attempt = attempt,
          .folder = "1-abc",
          .task = "t",
          .nodes = {"n1"},
          .directory = pool_.folder().path(),
          .command = command,
          .leased = true,
          .agent = orders::AgentAddress{sockets_ / "agent.sock", "epoch-1", "ada"}};
}

void ScriptedPeers::give(const orders::Order& order) {
  to_dispatcher_.lock()->notify("dispatch.orders", {{"orders", Json::array({orders::order_to_json(order)})}});
}

orders::Status ScriptedPeers::end_of(const orders::Order& order) {
  if (!until([&] { return reports[order.stem()].ended(); }))
    throw Error(order.stem() + " did not end: " + (dispatcher_ ? dispatcher_->errors() : ""));
  return reports.extract(order.stem()).mapped();
}

void ScriptedPeers::start_agent() {
  agent_.emplace(loop_, wire::ConnectionOptions{&methods_})
      .listen(wire::Endpoint::unix_socket(sockets_ / "agent.sock"));
}

void ScriptedPeers::ask_to_stop(const orders::Order& order) {
  to_supervisor_.lock()->notify("tasks.stop", {{"attempt", order.stem()}});
}

void ScriptedPeers::serve_as_scheduler() {
  methods_.add("dispatch.attach", wire::Role::submitter, "*", [this](const wire::Call& call) {
    if (call.params().contains("leases") && !knows_leases) throw InputError("unknown param");
    to_dispatcher_ = call.connection();
    call.reply(Json::object());
  });
  methods_.add("dispatch.renew", wire::Role::submitter, "", [this](const wire::Call& call) {
    ++renewals;
    call.reply(nullptr);
  });
  methods_.add("dispatch.claim", wire::Role::submitter, "attempts", [this](const wire::Call& call) {
    const Words stems = string_list_member(call.params(), "attempts");
    claims.insert(stems.begin(), stems.end());
    call.reply({{"granted", grants_claims ? stems : Words()}});
  });
  methods_.add("dispatch.report", wire::Role::submitter, "reports", [this](const wire::Call& call) {
    for (const Json& entry : call.params().at("reports"))
      reports[entry.at("attempt")] = orders::status_from_json(entry);
    call.reply(Json::object());
  });
}

void ScriptedPeers::serve_as_agent() {
  methods_.add("tasks.report", wire::Role::submitter, "starting tasks withdrawn",
               [this](const wire::Call& call) {
                 if (agent_hangs) return unanswered.push_back(call);
                 to_supervisor_ = call.connection();
                 Words permitted;
                 for (const Json& entry : call.params().at("starting")) {
                   if (grants_permits && entry.at("epoch") == "epoch-1" && entry.at("user") == "ada")
                     permitted.push_back(entry.at("attempt"));
                 }
                 for (const Json& entry : call.params().at("tasks"))
                   agent_reports[entry.at("attempt")] = orders::task_report_from_json(entry);
                 for (const std::string& stem : string_list_member(call.params(), "withdrawn"))
                   withdrawn.insert(stem);
                 call.reply({{"permitted", permitted}});
               });
}

}  // namespace blomers::test
