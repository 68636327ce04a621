#include "dispatch/supervisor/agent_link.hpp"

#include "core/json.hpp"
#include "protocol/orders/json.hpp"

namespace blomers::dispatch {
namespace {

constexpr Seconds longest_wait_for_permit{1};
/// Reports that come within this time share one call.
constexpr Seconds batching_delay{0.2};
/// An agent that has answered within this time may be restarting.
constexpr Seconds time_to_restart{15};
/// The agent takes messages of up to 1 MiB.
constexpr std::size_t most_a_call = 500;
constexpr std::size_t most_reports_kept = 20'000;

}  // namespace

AgentLink::AgentLink(wire::EventLoop& loop, const std::string& socket, Events events)
    : events_(std::move(events)),
      send_(loop, [this] { send(); }),
      patience_(loop, [this] { stop_waiting(); }),
      link_(loop, {wire::Endpoint::unix_socket(socket)}, wire::client_options(&methods_),
            {.opened = [this](wire::Connection& /*connection*/) { on_opened(); },
             .down = [this](const std::string& /*cause*/) { on_down(); }},
            Seconds{1}) {
  methods_.add("tasks.stop", wire::Role::reader, "attempt", [this](const wire::Call& call) {
    const auto stem = required_member<std::string>(call.params(), "attempt");
    tasks_.contains(stem) && events_.stop(stem)
        ? call.reply(Json::object())
        : call.fail(wire::Fault::not_found, "no such task is running");
  });
}

bool AgentLink::ask_permit(const orders::Order& order) {
  if (!responsive_ || !order.agent) return false;
  questions_.push_back({order.stem(), *order.agent});
  if (!patience_.pending()) patience_.start(longest_wait_for_permit);
  send_.start(Seconds{0});
  return true;
}

void AgentLink::withdraw(const std::string& stem) {
  withdrawn_.push_back(stem);
  send_soon(batching_delay);
}

void AgentLink::report(orders::TaskReport report) {
  const std::string stem = report.attempt;
  if (report.status.ended() && tasks_.size() > most_reports_kept && !responsive_) {
    tasks_.erase(stem);  // its dispatcher will report it
    changed_.erase(stem);
    return;
  }
  tasks_[stem] = std::move(report);
  changed_.insert(stem);
  send_soon(batching_delay);
}

void AgentLink::flush() {
  if (responsive_ && !changed_.empty()) send_.start(Seconds{0});
}

bool AgentLink::has_unsent() const {
  const bool may_return = last_answer_ && system_clock().monotonic() < *last_answer_ + time_to_restart;
  return (!tasks_.empty() || !withdrawn_.empty()) && (responsive_ || may_return);
}

void AgentLink::on_opened() {
  for (const auto& [stem, report] : tasks_) changed_.insert(stem);
  send_.cancel();
  send();
}

void AgentLink::on_down() {
  calling_ = false;
  stop_waiting();
}

void AgentLink::send_soon(Seconds delay) {
  if (!send_.pending()) send_.start(delay);
}

void AgentLink::send() {
  if (calling_ || link_.connection() == nullptr) return;
  Json starting = Json::array();
  for (; !questions_.empty() && starting.size() < most_a_call; questions_.pop_front()) {
    const auto& [stem, agent] = questions_.front();
    starting.push_back({{"attempt", stem}, {"epoch", agent.epoch}, {"user", agent.user}});
    asked_.insert(stem);
  }
  Json reports = Json::array();
  ends_sent_.clear();
  while (!changed_.empty() && reports.size() < most_a_call) {
    const orders::TaskReport& report = tasks_.at(changed_.extract(changed_.begin()).value());
    reports.push_back(orders::task_report_to_json(report));
    if (report.status.ended()) ends_sent_.push_back(report.attempt);
  }
  calling_ = true;
  if (!patience_.pending()) patience_.start(longest_wait_for_permit);
  const Json params{{"starting", std::move(starting)},
                    {"tasks", std::move(reports)},
                    {"withdrawn", std::exchange(withdrawn_, {})}};
  // A late answer is still wanted, so that its permits can be withdrawn.
  link_.connection()->call(
      "tasks.report", params,
      [this](Json& result, const std::optional<wire::RpcError>& error) {
        on_answer(result, error.has_value());
      },
      Seconds{86400});
}

void AgentLink::on_answer(const Json& result, bool failed) {
  calling_ = false;
  if (failed) {
    for (const auto& [stem, report] : tasks_) changed_.insert(stem);
    send_.start(Seconds{10});
    return stop_waiting();
  }
  responsive_ = true;
  last_answer_ = system_clock().monotonic();
  patience_.cancel();
  for (const std::string& stem : std::exchange(ends_sent_, {})) {
    if (!changed_.contains(stem)) tasks_.erase(stem);
  }
  std::set<std::string> awaited = std::exchange(asked_, {});
  for (const Json& permit : member(result, "permitted")) {
    if (!permit.is_string()) continue;
    const std::string stem = permit;
    awaited.erase(stem) > 0 ? events_.answered(stem, true) : withdraw(stem);
  }
  for (const std::string& stem : awaited) events_.answered(stem, false);
  if (!questions_.empty() || changed_.size() >= most_a_call) return send();
  if (!changed_.empty() || !withdrawn_.empty()) send_soon(batching_delay);
}

/// Until its next answer, attempts go to the scheduler for a claim.
void AgentLink::stop_waiting() {
  responsive_ = false;
  patience_.cancel();
  std::set<std::string> awaited = std::exchange(asked_, {});
  for (const Question& question : std::exchange(questions_, {})) awaited.insert(question.stem);
  for (const std::string& stem : awaited) events_.answered(stem, false);
}

}  // namespace blomers::dispatch
