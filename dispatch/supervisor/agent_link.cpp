#include "dispatch/supervisor/agent_link.hpp"

#include <algorithm>

#include "core/encoding.hpp"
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
      batch_(loop,
             [this] {
               reports_due_ = true;
               send();
             }),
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
  methods_.add("tasks.pause", wire::Role::reader, "*", [this](const wire::Call& call) {
    take_restraints(call.params());
    call.reply(Json::object());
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
  report_soon(batching_delay);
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
  report_soon(batching_delay);
}

void AgentLink::flush() {
  if (responsive_ && !changed_.empty()) batch_.start(Seconds{0});
}

bool AgentLink::has_unsent() const {
  const bool may_return = last_answer_ && system_clock().monotonic() < *last_answer_ + time_to_restart;
  return (!tasks_.empty() || !withdrawn_.empty()) && (responsive_ || may_return);
}

Restraint AgentLink::restraint_for(std::string_view epoch) const {
  Restraint strongest = Restraint::none;
  for (const auto& [prefix, restraint] : restraints_) {
    if (epoch.starts_with(prefix)) strongest = std::max(strongest, restraint);
  }
  return strongest;
}

void AgentLink::take_restraints(const Json& message) {
  std::map<std::string, Restraint> restraints;
  for (const auto& [key, restraint] :
       {std::pair{"freeze", Restraint::freeze}, {"vacate", Restraint::vacate}}) {
    for (const Json& prefix : member(message, key)) {
      if (prefix.is_string()) restraints[prefix.get<std::string>()] = restraint;
    }
  }
  if (std::exchange(restraints_, restraints) != restraints) events_.restraints_changed();
}

void AgentLink::on_opened() {
  for (const auto& [stem, report] : tasks_) changed_.insert(stem);
  reports_due_ = true;
  send();
}

void AgentLink::on_down() {
  calling_ = false;
  stop_waiting();
}

void AgentLink::report_soon(Seconds delay) {
  if (!batch_.pending() && !reports_due_) batch_.start(delay);
}

/// Reports wait for their batch although permits do not, so that a short task is reported only once.
void AgentLink::send() {
  if (calling_ || link_.connection() == nullptr || (questions_.empty() && !reports_due_)) return;
  Json starting = Json::array();
  for (; !questions_.empty() && starting.size() < most_a_call; questions_.pop_front()) {
    const auto& [stem, agent] = questions_.front();
    starting.push_back({{"attempt", stem}, {"epoch", agent.epoch}, {"user", agent.user}});
    asked_.insert(stem);
  }
  Json reports = Json::array();
  ends_sent_.clear();
  while (reports_due_ && !changed_.empty() && reports.size() < most_a_call) {
    const orders::TaskReport& report = tasks_.at(changed_.extract(changed_.begin()).value());
    reports.push_back(orders::task_report_to_json(report));
    if (report.status.ended()) ends_sent_.push_back(report.attempt);
  }
  reports_due_ &= !changed_.empty();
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
    reports_due_ = false;
    batch_.start(Seconds{10});
    return stop_waiting();
  }
  responsive_ = true;
  last_answer_ = system_clock().monotonic();
  patience_.cancel();
  take_restraints(result);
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
  send();
  if (!changed_.empty() || !withdrawn_.empty()) report_soon(batching_delay);
}

/// Until its next answer, attempts go to the scheduler for a claim.
void AgentLink::stop_waiting() {
  responsive_ = false;
  patience_.cancel();
  std::set<std::string> awaited = std::exchange(asked_, {});
  for (const Question& question : std::exchange(questions_, {})) awaited.insert(question.stem);
  for (const std::string& stem : awaited) events_.answered(stem, false);
}

orders::TaskReport report_on(const orders::Order& order, orders::Status status, pid_t root, bool has_files) {
  constexpr std::size_t longest_name = 80;
  const auto& variables = order.execution.environment;
  const auto job = std::ranges::find(variables, "BLOMERS_JOB", &model::Variable::name);
  orders::TaskReport report{order.stem(),
                            std::move(status),
                            order.cores,
                            root,
                            has_files || !order.execution.post.empty(),
                            order.agent.value().epoch};
  if (report.status.ended()) return report;
  if (job != variables.end()) report.job = utf8_prefix(job->value, longest_name);
  report.task = utf8_prefix(order.task, longest_name);
  return report;
}

}  // namespace blomers::dispatch
