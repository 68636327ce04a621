#include "scheduler/queue/admission.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/text.hpp"
#include "scheduler/queue/trial_plan.hpp"

namespace blomers::service {
namespace {

constexpr std::size_t most_requests = 256;
/// For the time that it takes to submit again.
constexpr Seconds offer_margin{2};

bool is_guaranteed(const model::Job& job) {
  return job.service_class == model::ServiceClass::guaranteed;
}

PlanInputs with_dispatchers(PlanInputs inputs) {
  inputs.queue.assume_dispatchers();
  return inputs;
}

bool has_absent_guarantee(const queue::Queue& queue) {
  return std::ranges::any_of(queue.jobs(), [](const auto& entry) {
    return is_guaranteed(entry.second.job()) && entry.second.lacks_dispatcher();
  });
}

/// Tries plans of the queue with the new jobs in it. A promise stands while its job lacks a dispatcher, so
/// every job is taken to have one.
class AdmissionCheck {
 public:
  AdmissionCheck(const PlanInputs& inputs, std::vector<model::Job> jobs, Timestamp now)
      : trial_(with_dispatchers(inputs), now), jobs_(std::move(jobs)), now_(now) {
    const queue::Schedule& before = trial_.without();
    // In the plan in force, such a job comes after the others, whatever its rank.
    const queue::Schedule by_rank =
        has_absent_guarantee(inputs.queue) ? trial_.with({}, TrialPlan::Order::by_rank) : before;
    for (const auto& [id, job] : inputs.queue.jobs()) {
      if (is_guaranteed(job.job()) && (is_on_time(*before.planned(id)) || is_on_time(*by_rank.planned(id))))
        promised_.push_back(id);
    }
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      if (is_guaranteed(jobs_[i])) promised_.push_back(TrialPlan::id_of(i));
    }
  }

  /// Whether the plan in force must be given up to keep the promises. Throws an InputError if none keeps
  /// them.
  bool needs_replan() {
    if (broken_in(trial_.with(jobs_, TrialPlan::Order::last)).empty()) return false;
    const queue::Schedule from_scratch = trial_.with(jobs_, TrialPlan::Order::by_rank);
    if (broken_in(from_scratch).empty()) return true;
    throw InputError(refusal(from_scratch));
  }

 private:
  static bool is_on_time(const model::PlannedJob& job) { return job.end && job.lateness <= 0; }

  /// `job` is one of `jobs_`.
  const model::PlannedJob& planned_in(const queue::Schedule& schedule, const model::Job& job) const {
    return *schedule.planned(TrialPlan::id_of(static_cast<std::size_t>(&job - jobs_.data())));
  }

  std::vector<model::PlannedJob> broken_in(const queue::Schedule& schedule) const {
    std::vector<model::PlannedJob> broken;
    for (const queue::JobId id : promised_) {
      if (!is_on_time(*schedule.planned(id))) broken.push_back(*schedule.planned(id));
    }
    return broken;
  }

  std::string refusal(const queue::Schedule& tried) {
    for (const model::Job& job : jobs_) {
      if (is_guaranteed(job) && !planned_in(tried, job).end)
        return fmt::format(
            "the job {} cannot be guaranteed, since it fits nowhere; \"blomers plan\" says why",
            in_quotes(job.name));
    }
    const std::vector<model::Job> asked = jobs_;
    const bool found = postpone_deadlines(tried);
    std::string text =
        "nothing was queued, since the plan cannot keep such a deadline beside its other promises";
    for (std::size_t i = 0; found && i < jobs_.size(); ++i) {
      if (jobs_[i].deadline == asked[i].deadline) continue;
      text += fmt::format("; the earliest that can be guaranteed for {} is {} (+{:.0f}s)",
                          in_quotes(jobs_[i].name), format_timestamp(*jobs_[i].deadline),
                          std::ceil((*jobs_[i].deadline - now_).count()));
    }
    return text;
  }

  /// Until a plan keeps them all: to a job's own end, or to just past the deadline of one that it displaces.
  bool postpone_deadlines(queue::Schedule tried) {
    constexpr int most_trials = 8;
    const queue::Schedule last = trial_.with(jobs_, TrialPlan::Order::last);
    for (int round = 1; round <= most_trials; ++round) {
      double displaced = 0;
      for (const model::PlannedJob& job : broken_in(tried)) {
        if (job.id < queue::trial_ids) displaced = std::max(displaced, job.deadline.value_or(0));
      }
      for (model::Job& job : jobs_) {
        if (!is_guaranteed(job)) continue;
        const model::PlannedJob& planned = planned_in(tried, job);
        if (is_on_time(planned) && displaced == 0) continue;
        // Its end behind all other work displaces nothing.
        const double behind = planned_in(last, job).end.value_or(model::never);
        const double end =
            round == most_trials ? behind : std::min(behind, std::max(planned.end.value_or(0), displaced));
        if (end == model::never) return false;
        const Timestamp offer = std::chrono::ceil<std::chrono::seconds>(now_ + Seconds{end} + offer_margin);
        job.deadline = std::max(job.deadline.value_or(offer), offer);
      }
      tried = trial_.with(jobs_, TrialPlan::Order::by_rank);
      if (broken_in(tried).empty() || broken_in(trial_.with(jobs_, TrialPlan::Order::last)).empty())
        return true;
    }
    return false;
  }

  TrialPlan trial_;
  std::vector<model::Job> jobs_;
  Timestamp now_;
  std::vector<queue::JobId> promised_;
};

}  // namespace

void Admission::admit(const wire::Call& call, Jobs jobs, const std::string& key,
                      std::function<void()> submit) {
  if (std::ranges::none_of(*jobs, is_guaranteed, &Submitted::job)) return submit();
  if (requests_.size() >= most_requests)
    return call.fail(wire::Fault::unavailable,
                     "too many guaranteed jobs are waiting to be admitted; try again");
  requests_.push_back({call, std::move(jobs), key, std::move(submit)});
  if (requests_.size() == 1) planning_.when_current([this] { check_first(); });
}

void Admission::check_first() {
  const Request& first = requests_.front();
  std::vector<model::Job> jobs;
  for (const Submitted& submitted : *first.jobs) jobs.push_back(submitted.job);
  // The queue answers a repeated submission as before, and refuses a name that is taken.
  const bool repeated =
      !first.key.empty() && !jobs_.journal().submitted_with(first.call.caller().user, first.key).empty();
  const auto is_taken = [this](const Submitted& each) {
    return !each.allow_namesakes && !each.job.singleton &&
           jobs_.queue().named(each.job.user, each.job.name) != nullptr;
  };
  if (repeated || std::ranges::any_of(*first.jobs, is_taken)) return accept_first(false);

  worker_([this, call = first.call, jobs = std::move(jobs), inputs = planning_.inputs(),
           now = executor_.utc()](const std::stop_token&) mutable {
    std::optional<bool> from_scratch;
    call.attempt([&] { from_scratch = AdmissionCheck(inputs, std::move(jobs), now).needs_replan(); });
    executor_.post([this, from_scratch] { from_scratch ? accept_first(*from_scratch) : drop_first(); });
  });
}

void Admission::accept_first(bool from_scratch) {
  const Request& first = requests_.front();
  std::vector<std::pair<std::string, std::string>> names;  // with their users
  for (const Submitted& submitted : *first.jobs) {
    if (is_guaranteed(submitted.job)) names.emplace_back(submitted.job.user, submitted.job.name);
  }
  const Timestamp begun = executor_.utc() - Seconds{1e-3};
  first.call.attempt(first.submit);
  // This follows the submission into the same transaction.
  const auto note_promises = [this, names, begun] {
    for (const auto& [user, name] : names) {
      const std::optional<db::JobRow> row = jobs_.journal().latest_named(user, name);
      if (row && row->deadline && row->submitted >= begun)
        store_.save_promise(row->id, db::Promise::guaranteed, *row->deadline);
    }
  };
  const auto committed = [this, from_scratch] {
    if (from_scratch) planning_.replan_from_scratch();
    drop_first();
  };
  commits_.commit({note_promises, committed, [this](const std::exception_ptr&) { drop_first(); }});
}

void Admission::drop_first() {
  requests_.pop_front();
  if (!requests_.empty()) planning_.when_current([this] { check_first(); });
}

}  // namespace blomers::service
