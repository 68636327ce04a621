#include "dispatch/dispatcher/delegation/delegated_job_dispatcher.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "protocol/orders/json.hpp"

namespace blomers::dispatch {
namespace {

constexpr Seconds connect_retry_pause{2};
/// The time allowed for the stop orders that follow an attachment.
constexpr Seconds time_for_orders{0.5};
constexpr Seconds max_stop_wait{600};

bool is_copy_of(const model::Task& task, const std::string& copy) {
  const std::optional<int> number = model::copy_named(task, copy);
  return number && *number < model::copy_count(task);
}

}  // namespace

DelegatedJobDispatcher::DelegatedJobDispatcher(wire::EventLoop& loop, const Json& params,
                                               EngineSettings settings, Dispatcher::Events events)
    : loop_(loop),
      id_(required_member<std::int64_t>(params, "job")),
      job_(formats::job_from_json(member(params, "definition"))),
      site_(federation::contact_from_json(member(params, "site"))),
      token_(required_member<std::string>(params, "pass")),
      settings_(std::move(settings)),
      events_(std::move(events)),
      retry_(loop, [this] { connect(); }) {
  job_.id = id_;
  settings_.kind = host_engine(required_member<std::string>(params, "engine"));
  settings_.slurm = {};  // the home site's accounts and partitions mean nothing there
  settings_.drmaa = {};
  connect();
}

void DelegatedJobDispatcher::set_over(bool over) {
  over_since_ = over ? std::optional(over_since_.value_or(system_clock().monotonic())) : std::nullopt;
}

bool DelegatedJobDispatcher::may_end() const {
  const Instant now = system_clock().monotonic();
  if (!over_since_) return false;
  return (attached_since_ && now > *attached_since_ + time_for_orders && dispatcher_->idle()) ||
         now > *over_since_ + max_stop_wait;
}

void DelegatedJobDispatcher::connect() {
  connector_.emplace(
      loop_, site_,
      [this](const std::optional<SiteConnector::Address>& address, const std::string& /*cause*/) {
        retry_.start(connect_retry_pause);
        if (!address) return;
        attach(address->target);
        retry_.cancel();
      });
}

void DelegatedJobDispatcher::attach(const wire::Target& target) {
  const auto attached = [this](const std::string& error) {
    if (error.empty()) attached_since_ = system_clock().monotonic();
  };
  const auto ended = [this](Order order, const Status& status) {
    order.job = id_;
    if (events_.ended) events_.ended(order, status);
  };
  dispatcher_.emplace(loop_, target, settings_, Dispatcher::Scope{.pass = token_},
                      Dispatcher::Events{attached, [this](Order& order) { fill_from_home(order); }, ended});
}

void DelegatedJobDispatcher::fill_from_home(Order& order) const {
  const auto task = std::ranges::find(job_.tasks, model::base_name(order.task), &model::Task::name);
  if (task == job_.tasks.end() || !is_copy_of(*task, order.task))
    throw Error(in_quotes(order.task) + " is not a task of this job");
  const std::optional<Bytes> grown_limit = order.execution.memory_limit;
  orders::fill_order(order, job_, *task);
  if (order.execution.memory_limit && grown_limit) order.execution.memory_limit = grown_limit;
  order.execution.environment.push_back({"BLOMERS_SITE", printable(site_.name)});
  order = orders::order_from_json(orders::order_to_json(order));  // which restores bytes that are not UTF-8
}

}  // namespace blomers::dispatch
