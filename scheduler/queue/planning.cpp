#include "scheduler/queue/planning.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "planner/genetic/stop_rule.hpp"
#include "scheduler/prediction/capacity/estimates.hpp"

namespace blomers::service {
namespace {

constexpr Seconds first_round{0.25};
constexpr Seconds longest_round{4};
/// After a real change the search rests only once a round this long has gained nothing.
constexpr Seconds patient_round{2};
/// How often the plan is moved up to the present while tasks wait for someone to run them.
constexpr Seconds slip_period{10};

}  // namespace

queue::Schedule PlanInputs::plan(Timestamp origin, const model::Request& request) {
  timetable.advance(queue, origin);
  const auto pool_for = [&](std::span<const model::Job> jobs) {
    return nodes::make_pool(*pool, jobs, origin);
  };
  prediction::Estimates estimates(*pool->learner, rules.policy);
  queue::Rules informed = rules;
  informed.revise = [&](const queue::QueuedJob&, model::Job& planned) { estimates.revise(planned); };
  queue::Schedule made =
      queue::make_schedule(queue, pool_for, informed, origin, timetable.schedule().get(), request);
  prediction::add_cautious_ends(made.plan, estimates.stretches());
  return made;
}

Planning::Planning(wire::EventLoop& loop, const Clock& clock, PersistentQueue& jobs, nodes::LivePool& pool,
                   PlanningSettings settings)
    : loop_(loop),
      clock_(clock),
      jobs_(jobs),
      pool_(pool),
      settings_(settings),
      timetable_(jobs.queue()),
      repair_timer_(loop, [this] { repair(); }),
      round_timer_(loop, [this] { end_round(); }),
      tick_timer_(loop, [this] { tick(); }) {
  jobs_changed(PersistentQueue::Event::changed);
}

Planning::~Planning() {
  if (round_) *round_->abandoned = true;
}

void Planning::configure(PlanningSettings settings) {
  settings_ = settings;
  jobs_changed(PersistentQueue::Event::changed);
}

void Planning::jobs_changed(PersistentQueue::Event event) {
  // A job that ends as planned leaves the rest of the plan true, so the search may finish its round.
  if (event == PersistentQueue::Event::job_finished) return want_repair(SearchEffort::none, Seconds{0});
  ++changes_;
  abandon_search();
  want_repair(SearchEffort::full, Seconds{0});
}

void Planning::pool_changed(nodes::Change change) {
  if (change == nodes::Change::drift) return want_repair(SearchEffort::brief, Seconds{1});
  ++changes_;
  abandon_search();
  want_repair(SearchEffort::full, Seconds{0.02});  // nodes tend to come and go together
}

void Planning::work_moved_on(bool as_planned) {
  const Instant now = clock_.monotonic();
  const bool search = !as_planned && now >= search_rested_;
  if (!as_planned) effort_ = std::min(effort_, SearchEffort::brief);
  if (!as_planned && round_ && round_->span > first_round) abandon_search();
  if (search) search_rested_ = now + Seconds{1};
  want_repair(search ? SearchEffort::brief : SearchEffort::none, std::max(rested_ - now, Seconds{0}));
}

void Planning::start_afresh() {
  afresh_ = true;
  jobs_changed(PersistentQueue::Event::changed);
}

void Planning::when_current(std::function<void()> callback) {
  if (planned_changes_ == changes_) return callback();
  readers_.emplace_back(changes_, std::move(callback));
}

PlanInputs Planning::inputs() {
  PlanInputs inputs{jobs_.queue(), timetable_, pool_.snapshot(), {settings_.policy}};
  if (inputs.pool->file) inputs.rules.shares = inputs.pool->file->shares;
  return inputs;
}

void Planning::want_repair(SearchEffort effort, Seconds delay) {
  const Instant due = clock_.monotonic() + delay;
  repair_due_ = wanted_ ? std::min(repair_due_, due) : due;
  wanted_ = std::max(effort, wanted_.value_or(effort));
  repair_timer_.start(repair_due_ - clock_.monotonic());
}

void Planning::repair() {
  if (round_ || !wanted_) return;
  if (*wanted_ != SearchEffort::none) {
    searched_ = search_span_ = Seconds{0};
    progress_.clear();
  }
  effort_ = std::max(effort_, *std::exchange(wanted_, std::nullopt));
  begin(Seconds{0});
}

void Planning::begin(Seconds span) {
  const bool is_search = span > Seconds{0};
  const Timestamp now = clock_.utc();
  advance_to(now);
  if (is_search) search_span_ = span;
  PlanInputs given = inputs();
  if (is_search && joint_searches_) given.rules.search = joint_searches_(span);
  if (std::exchange(afresh_, false)) given.timetable.adopt(std::make_shared<const queue::Schedule>());
  round_ = Round{.span = span, .origin = now + span, .due = clock_.monotonic() + span, .changes = changes_};
  model::Request request{
      .algorithm = settings_.algorithm,
      .seed = static_cast<std::uint64_t>(revision_) + static_cast<std::uint64_t>(searched_ / first_round)};
  request.threads = is_search ? settings_.threads : 1;
  request.stop = [] { return 1.0; };
  if (is_search) {
    request.stop = planner::stop_on_any(
        {planner::stop_at(clock_, round_->due - span / 10), planner::stop_when_set(*round_->abandoned)});
    round_timer_.start(span + Seconds{1});  // on a busy machine, work must not wait for a late search
  }
  auto work = [this, inputs = std::move(given), request, is_search, origin = round_->origin,
               abandoned = round_->abandoned](const std::stop_token&) mutable {
    if (is_search) lower_thread_priority();
    std::shared_ptr<const queue::Schedule> result;
    if (!*abandoned)
      log::failures_of(
          [&] { result = std::make_shared<const queue::Schedule>(inputs.plan(origin, request)); });
    loop_.post([this, result, abandoned] {
      if (!*abandoned) take_result(result);
    });
  };
  if (!(is_search ? searches_ : repairs_).submit(std::move(work))) round_.reset();
  tick();
}

void Planning::abandon_search() {
  if (!round_ || round_->span == Seconds{0}) return;
  *round_->abandoned = true;
  round_.reset();
  round_timer_.cancel();
}

void Planning::take_result(std::shared_ptr<const queue::Schedule> result) {
  const bool is_search = round_->span > Seconds{0};
  if (result && (!is_search || result->improved)) round_->result = std::move(result);
  if (is_search && round_->result) return round_timer_.start(round_->due - clock_.monotonic());
  end_round();
}

void Planning::end_round() {
  round_timer_.cancel();
  const Round round = *std::exchange(round_, std::nullopt);
  *round.abandoned = true;
  if (round.result) {
    advance_to(round.origin);
    publish(round.result);
  }
  if (round.span == Seconds{0})
    rested_ =
        clock_.monotonic() + std::clamp((clock_.monotonic() - round.due) * 10, Seconds{0.05}, slip_period);
  planned_changes_ = round.changes;
  const auto waiting =
      std::ranges::find_if(readers_, [&](const auto& reader) { return reader.first > round.changes; });
  const std::vector served(std::move_iterator(readers_.begin()), std::move_iterator(waiting));
  readers_.erase(readers_.begin(), waiting);
  for (const auto& reader : served) log::failures_of(reader.second);

  searched_ += round.span;
  const bool ended_early = round.due - clock_.monotonic() > round.span / 2;
  const bool patient = effort_ == SearchEffort::full && round.span < patient_round && !ended_early;
  if ((!round.result && !patient) || schedule()->by_start.empty() || searched_ >= settings_.search_limit ||
      settings_.algorithm != model::Algorithm::memetic) {
    effort_ = SearchEffort::none;
  }
  if (!round.result && round.span == Seconds{0}) want_repair(SearchEffort::none, slip_period);
  if (wanted_ && !repair_timer_.pending()) return repair();
  if (effort_ != SearchEffort::none) return begin(std::clamp(search_span_ * 2, first_round, longest_round));
  tick();
}

void Planning::publish(std::shared_ptr<const queue::Schedule> schedule) {
  constexpr std::size_t most_steps = 200;
  const model::PlanRecord& plan = schedule->plan;
  if (progress_.size() < most_steps && (effort_ != SearchEffort::none || progress_.empty())) {
    progress_.push_back(
        {clock_.utc(), plan.origin + Seconds{plan.makespan}, plan.origin + Seconds{plan.lower_bound}});
  }
  timetable_.adopt(std::move(schedule));
  ++revision_;
  for (const auto& observer : observers_) observer();
}

void Planning::advance_to(Timestamp time) {
  jobs_.record(timetable_.advance(jobs_.queue(), time));
}

void Planning::tick() {
  // Nothing may begin after the origin of a plan in the making, which could not know of it.
  const Timestamp now = clock_.utc();
  const Timestamp horizon = round_ ? round_->origin : Timestamp::max();
  advance_to(std::min(now, horizon));
  if (timetable_.slipping() && !wanted_ && !round_) want_repair(SearchEffort::none, slip_period);
  const std::optional<Timestamp> due = timetable_.next_due();
  // The wait is capped, since the timer would not notice the clock being set.
  if (due && *due <= horizon) tick_timer_.start(std::min(*due - now, slip_period));
}

}  // namespace blomers::service
