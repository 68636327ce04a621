#include "scheduler/federation/quotes.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "core/system.hpp"
#include "planner/model/named_problem.hpp"
#include "scheduler/federation/shape.hpp"
#include "scheduler/queue/trial_plan.hpp"

namespace blomers::service {
namespace {

/// A promise leaves room for the job's way here, and for estimates that are a little short.
constexpr Seconds time_to_arrive{10};
constexpr double overrun_allowed = 1.1;

std::optional<Timestamp> end_as_guest(PlanInputs inputs, const federation::Work& work, Timestamp now) {
  std::vector<model::Job> guest{guest_of(work)};
  guest.front().name = random_token();
  // Most queries are for what this site lacks, and need no plan.
  const bool fits = model::make_problem(guest, nodes::make_pool(*inputs.pool, guest), {.origin = now})
                        .outline.unplaced.empty();
  if (!fits || inputs.queue.task_count() > model::max_tasks / 2) return std::nullopt;

  const TrialPlan trial(std::move(inputs), now);
  const std::vector<model::PlannedJob> planned = trial.with(guest, TrialPlan::Order::last).plan.jobs;
  const auto is_no_later = [](const model::PlannedJob& before, const model::PlannedJob& after) {
    return after.end.value_or(model::never) <= before.end.value_or(model::never) + 1e-3;
  };
  const std::vector<model::PlannedJob>& before = trial.without().plan.jobs;
  const std::optional<double> end = planned.back().end;
  if (!end || !std::equal(before.begin(), before.end(), planned.begin(), is_no_later)) return std::nullopt;
  return now + Seconds{*end} * overrun_allowed + time_to_arrive;
}

}  // namespace

void Quotes::quote(const federation::Work& work, std::function<void(std::optional<Timestamp>)> answer) {
  at_.planning.when_current([this, work, answer = std::move(answer)] {
    auto try_it = [&loop = at_.loop, inputs = at_.planning.inputs(), work, now = at_.clock.utc(),
                   answer](const std::stop_token&) mutable {
      std::optional<Timestamp> end;
      log::failures_of([&] { end = end_as_guest(std::move(inputs), work, now); });
      loop.post([answer, end] { answer(end); });
    };
    if (!trials_.submit(std::move(try_it))) answer(std::nullopt);
  });
}

}  // namespace blomers::service
