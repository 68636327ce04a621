#include "scheduler/queue/planning.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "planner/genetic/stop_rule.hpp"
#include "scheduler/prediction/estimates/end_prediction.hpp"
#include "scheduler/queue/coarse/rolling_horizon.hpp"
#include "scheduler/queue/state/rounds.hpp"
#include "scheduler/queue/state/search_memory.hpp"

namespace blomers::service {
namespace {

using queue::decisive_round;
using queue::first_round;
using queue::longest_round;

/// Between the searches that tasks cause by not ending as planned. It doubles while they gain nothing.
constexpr Seconds shortest_search_pause{1};
constexpr Seconds longest_search_pause{4};

/// While changes come faster than repairs, repairs back to back would take a processor from the clients.
constexpr Seconds longest_pause_in_burst{0.2};

/// How often the plan is moved up to the present while tasks wait for a dispatcher.
constexpr Seconds slip_period{10};

/// As a round does that finds the plan too near its bound for any significant gain.
bool ended_early(Seconds left, Seconds span) {
  return left > span / 2;
}

/// The nodes are listed only once one is asked for.
prediction::Estimates::NodeFinder nodes_at_present(const nodes::Snapshot& snapshot) {
  return [&snapshot,
          listed = std::vector<model::Node>()](const std::string& name) mutable -> const model::Node* {
    if (listed.empty()) listed = nodes::make_pool(snapshot, {}).nodes;
    const auto found = std::ranges::lower_bound(listed, name, {}, &model::Node::name);
    return found != listed.end() && found->name == name ? &*found : nullptr;
  };
}

std::vector<const queue::QueuedJob*> all_jobs_of(const queue::Queue& queue) {
  std::vector<const queue::QueuedJob*> jobs;
  for (const auto& [id, job] : queue.jobs()) jobs.push_back(&job);
  return jobs;
}

}  // namespace

queue::Schedule PlanInputs::plan(Timestamp origin, const model::Request& request) {
  timetable.advance(queue, origin);
  const auto pool_for = [&](std::span<const model::Job> jobs) {
    return nodes::make_pool(*pool, jobs, origin);
  };
  std::optional<queue::RollingHorizon> horizon;
  if (detailed_tasks && queue::size_for_planning(queue) > *detailed_tasks)
    horizon.emplace(queue, pool_for, rules, origin, *timetable.schedule(), *detailed_tasks);
  prediction::Selection selection = horizon ? horizon->tasks_to_estimate() : prediction::Selection();
  const std::vector<const queue::QueuedJob*> jobs =
      horizon ? horizon->jobs_to_estimate() : all_jobs_of(queue);
  const prediction::Estimates estimates(*pool->learner, jobs, now, nodes_at_present(*pool), rules.policy,
                                        std::move(selection));
  for (const queue::QueuedJob* job : jobs) estimates.revise_ends(*queue.find(job->id()));
  queue::Rules informed = rules;
  informed.revise = std::bind_front(&prediction::Estimates::revise, &estimates);
  // A simulation costs many times the plan, and would not see the work outside the window.
  informed.predict_ends = [&estimates, simulates = !horizon || horizon->has_room_for_all()](
                              const model::NamedProblem& named, const model::Plan& plan,
                              online::Simulator& simulator, model::PlanRecord& record) {
    prediction::predict_ends(estimates, named, plan, simulates ? &simulator : nullptr, record);
  };
  if (horizon) informed.window = horizon->window();
  queue::Schedule schedule =
      queue::make_schedule(queue, pool_for, informed, origin, timetable.schedule().get(), request);
  if (horizon && (schedule.improved || !rules.is_round)) horizon->complete(schedule, estimates);
  return schedule;
}

Planning::Planning(wire::Executor& executor, PersistentQueue& jobs, nodes::LivePool& pool,
                   PlanningSettings settings)
    : executor_(executor),
      jobs_(jobs),
      pool_(pool),
      settings_(settings),
      memory_(std::make_shared<queue::SearchMemory>()),
      request_timer_(executor.make_timer([this] { start_repair(); })),
      round_timer_(executor.make_timer([this] { end_round(); })),
      timetable_timer_(executor.make_timer([this] { follow_timetable(); })),
      repair_worker_(executor.make_worker(2)),
      search_worker_(executor.make_worker(64)) {
  invalidate(Seconds{0});
}

Planning::~Planning() {
  *round_.over = true;
}

void Planning::configure(PlanningSettings settings) {
  settings_ = settings;
  invalidate(Seconds{0});
}

void Planning::jobs_changed(PersistentQueue::Event event) {
  // A job that ends as planned leaves the rest of the plan valid, so the search may finish its round.
  if (event == PersistentQueue::Event::job_finished)
    return request_repair(Effort::none, schedule()->window ? pause_before_repair() : Seconds{0});
  if (event == PersistentQueue::Event::redefined) {
    for (const auto& observer : observers_) observer();  // the plan in force has lost that job's starts
  }
  if (event == PersistentQueue::Event::clock_set) become_idle();  // the round's origin is on the old clock
  invalidate(Seconds{0});
}

void Planning::pool_changed(nodes::Change change) {
  if (change == nodes::Change::drift) return request_repair(Effort::brief, Seconds{1});
  invalidate(Seconds{0.02});  // nodes tend to come and go together
}

void Planning::tasks_progressed(bool as_planned) {
  const Instant now = executor_.monotonic();
  const bool search = !as_planned && now >= rate_limit_.next_search;
  if (search) rate_limit_.next_search = now + std::max(rate_limit_.search_pause, shortest_search_pause);
  if (!as_planned) {
    search_.effort = std::min(search_.effort, Effort::brief);
    if (round_.span > search_.first_span) abandon_search();
  }
  ++rate_limit_.events;
  if (is_window_running_out()) abandon_search();
  request_repair(search ? Effort::brief : Effort::none, pause_before_repair());
}

/// A window moves on when half of its tasks are used up. Each of them has a start and an end.
bool Planning::is_window_running_out() const {
  return !schedule()->plan.blocks.empty() && rate_limit_.events >= schedule()->by_start.size();
}

Seconds Planning::pause_before_repair() const {
  if (is_window_running_out()) return Seconds{0};
  return std::max(rate_limit_.next_repair - executor_.monotonic(), Seconds{0});
}

void Planning::replan_from_scratch() {
  from_scratch_ = true;
  invalidate(Seconds{0});
}

void Planning::when_current(std::function<void()> callback) {
  if (planned_version_ == version_) return callback();
  readers_.emplace(version_, std::move(callback));
  if (executor_.monotonic() < rate_limit_.end_of_pause) request_repair(Effort::none, Seconds{0});
}

PlanInputs Planning::inputs() {
  const Timestamp now = jobs_.now();
  PlanInputs inputs{jobs_.queue(), jobs_.timetable(),       pool_.snapshot(), {settings_.policy},
                    now,           settings_.detailed_tasks};
  if (inputs.pool->file) inputs.rules.shares = inputs.pool->file->shares;
  return inputs;
}

void Planning::invalidate(Seconds repair_delay) {
  ++version_;
  abandon_search();
  request_repair(Effort::full, repair_delay);
}

void Planning::request_repair(Effort effort, Seconds delay) {
  const Instant now = executor_.monotonic();
  const RepairRequest earlier = request_.value_or(RepairRequest{effort, now + delay});
  request_ = {std::max(earlier.effort, effort), std::min(earlier.due, now + delay)};
  request_timer_->start(request_->due - now);
}

void Planning::start_repair() {
  if (state_ != State::idle || !request_) return;  // end_round takes up a request that is overdue
  if (const Seconds pause = rate_limit_.end_of_pause - executor_.monotonic();
      pause > Seconds{0} && readers_.empty())
    return request_timer_->start(pause);
  const Effort effort = std::exchange(request_, std::nullopt)->effort;
  if (effort != Effort::none) search_ = {.effort = std::max(search_.effort, effort)};
  launch(State::repairing, Seconds{0});
}

void Planning::start_search_round() {
  if (search_.last_span == Seconds{0})
    search_.first_span = queue::shortest_round(schedule()->by_start.size(), schedule()->pool.nodes.size());
  search_.last_span = std::clamp(search_.last_span * 2, search_.first_span, longest_round);
  // On a busy machine, work must not wait for a late search.
  round_timer_->start(search_.last_span + Seconds{1});
  launch(State::searching, search_.last_span);
}

/// `result` is null if planning failed.
void Planning::on_result(std::shared_ptr<const queue::Schedule> result) {
  if (result && (state_ == State::repairing || result->improved)) round_.result = std::move(result);
  if (state_ == State::repairing || !round_.result) return end_round();
  state_ = State::awaiting_origin;
  round_timer_->start(round_.due - executor_.monotonic());
}

void Planning::end_round() {
  jobs_.now();
  if (state_ == State::idle) return;  // the clock has been set
  const bool was_repair = state_ == State::repairing;
  const Round round = round_;
  become_idle();
  if (round.result) publish(round);
  if (was_repair) {
    const Instant now = executor_.monotonic();
    rate_limit_.next_repair = now + std::clamp((now - round.due) * 10, Seconds{0.05}, slip_period);
    if (version_ > round.version + 1)
      rate_limit_.end_of_pause = now + std::min((now - round.due) * 4, longest_pause_in_burst);
    if (!round.result) request_repair(Effort::none, slip_period);
  }
  serve_readers(round.version);

  search_.spent += round.span;
  if (!was_repair) {
    const bool was_futile = search_.effort == Effort::brief && !round.result &&
                            !ended_early(round.due - executor_.monotonic(), round.span);
    rate_limit_.search_pause =
        was_futile ? std::clamp(2 * rate_limit_.search_pause, 2 * shortest_search_pause, longest_search_pause)
                   : Seconds{0};
  }
  if (!is_worth_searching_after(round)) search_.effort = Effort::none;
  if (request_ && !request_timer_->pending()) return start_repair();
  // A plan that is invalid already must be repaired first.
  if (search_.effort != Effort::none && planned_version_ == version_) return start_search_round();
  follow_timetable();
}

/// A repair is never abandoned, so that a stream of changes cannot keep every plan out.
void Planning::abandon_search() {
  if (state_ == State::searching || state_ == State::awaiting_origin) become_idle();
}

void Planning::become_idle() {
  state_ = State::idle;
  *round_.over = true;
  round_.result.reset();
  round_timer_->cancel();
}

/// Hands a copy of the inputs to a worker, which calls `on_result` unless the round is over by then.
void Planning::launch(State state, Seconds span) {
  const bool is_search = state == State::searching;
  const Timestamp now = jobs_.now();
  jobs_.advance(now);
  PlanInputs given = inputs();
  if (is_search && joint_searches_) given.rules.search = joint_searches_(span);
  if (std::exchange(from_scratch_, false)) {
    given.timetable.adopt(std::make_shared<const queue::Schedule>());
    memory_ = std::make_shared<queue::SearchMemory>();  // an abandoned round may yet write to the old one
  }
  given.rules.memory = memory_;
  given.rules.is_round = is_search;
  state_ = state;
  round_ = {.span = span, .origin = now + span, .due = executor_.monotonic() + span, .version = version_};

  model::Request request{.algorithm = settings_.algorithm,
                         .seed = static_cast<std::uint64_t>(revision_) +
                                 static_cast<std::uint64_t>(search_.spent / first_round)};
  request.threads = is_search ? settings_.threads : 1;
  request.least_gain = first_round.count();
  request.stop = [] { return 1.0; };
  if (is_search) {
    request.stop = planner::stop_on_any(
        {planner::stop_at(executor_, round_.due - span / 10), planner::stop_when_set(*round_.over)});
  }
  auto work = [this, inputs = std::move(given), request, is_search, origin = round_.origin,
               over = round_.over](const std::stop_token&) mutable {
    if (is_search) lower_thread_priority();
    std::shared_ptr<const queue::Schedule> result;
    if (!*over)
      log::failures_of(
          [&] { result = std::make_shared<const queue::Schedule>(inputs.plan(origin, request)); });
    executor_.post([this, result, over] {
      if (!*over) on_result(result);
    });
  };
  if (!(is_search ? search_worker_ : repair_worker_)(std::move(work))) become_idle();
  follow_timetable();
}

bool Planning::is_worth_searching_after(const Round& round) const {
  const bool may_gain = round.result || (search_.effort == Effort::full && round.span < decisive_round &&
                                         !ended_early(round.due - executor_.monotonic(), round.span));
  const bool has_time = !schedule()->window || schedule()->lasts > 2 * std::max(round.span, first_round);
  return may_gain && has_time && !schedule()->by_start.empty() && search_.spent < settings_.search_limit &&
         settings_.algorithm == model::Algorithm::memetic;
}

void Planning::publish(const Round& round) {
  constexpr std::size_t most_steps = 200;
  const model::PlanRecord& plan = round.result->plan;
  std::vector<Step>& steps = search_.progress;
  if (steps.size() < most_steps && (search_.effort != Effort::none || steps.empty())) {
    steps.push_back(
        {executor_.utc(), plan.origin + Seconds{plan.makespan}, plan.origin + Seconds{plan.lower_bound}});
  }
  jobs_.advance(round.origin);
  jobs_.adopt(round.result);
  ++revision_;
  rate_limit_.events = 0;
  if (round.result->window && (!request_ || request_->due > executor_.monotonic() + round.result->lasts))
    request_repair(Effort::none, round.result->lasts);
  for (const auto& observer : observers_) observer();
}

void Planning::serve_readers(std::int64_t version) {
  planned_version_ = version;
  while (!readers_.empty() && readers_.begin()->first <= version)
    log::failures_of(readers_.extract(readers_.begin()).mapped());
}

void Planning::follow_timetable() {
  // Nothing may start after the origin of a plan in the making, which could not know of it.
  const Timestamp now = jobs_.now();
  const Timestamp horizon = state_ == State::idle ? Timestamp::max() : round_.origin;
  jobs_.advance(std::min(now, horizon));
  if (jobs_.timetable().slipping() && !request_ && state_ == State::idle)
    request_repair(Effort::none, slip_period);
  const std::optional<Timestamp> due = jobs_.timetable().next_due();
  // The wait is capped, since the timer would not notice the clock being set.
  if (due && *due <= horizon) timetable_timer_->start(std::min(*due - now, slip_period));
}

}  // namespace blomers::service
