#include "planner/explain/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "planner/explain/critical_path.hpp"
#include "planner/explain/expected_end.hpp"
#include "planner/explain/job_view.hpp"
#include "planner/explain/waits.hpp"
#include "planner/model/conversion/causes.hpp"
#include "planner/model/conversion/matching.hpp"
#include "planner/model/conversion/named_problem.hpp"

namespace blomers::explain {
namespace {

/// Of a job with many, the longest waits and the first unplaced tasks are explained.
constexpr std::size_t most_waits = 5;
constexpr std::size_t most_unplaced = 100;

Finding reason_finding(const model::Reason& reason, const std::string& task) {
  Finding finding{std::string(model::kind_name(reason.kind)),
                  task,
                  model::describe(reason),
                  model::remedy(reason),
                  {},
                  reason.nodes};
  // Unlike other unavailable nodes, it is not worth waiting for.
  if (reason.kind == model::Reason::Kind::unavailable && reason.subject == model::monitored)
    finding.kind = model::monitored;
  if (reason.kind == model::Reason::Kind::pool_resource && !reason.found.empty()) finding.kind = "quota";
  if (reason.needed > 0) finding.numbers = {{"needed", reason.needed}, {"available", reason.available}};
  if (reason.total > 0) finding.numbers["total"] = reason.total;
  if (reason.node_count > 0) finding.numbers["node_count"] = reason.node_count;
  return finding;
}

class Explainer {
 public:
  Explainer(const JobView& view, std::string_view task)
      : view_(view), matcher_(view.pool()), result_{view.job().name, std::string(task)} {
    for (const Copy& copy : view.copies()) {
      if (!asked_about(copy.place->task)) continue;
      if (!first_ || copy.place->start < first_->place->start) first_ = &copy;
      if (!last_ || copy.place->end >= last_->place->end) last_ = &copy;
      ++placed_;
    }
  }

  Explanation explain() && {
    add_unplaced();
    if (last_ && result_.task.empty()) add_job_findings();
    if (last_ && !result_.task.empty()) add_task_findings(*last_);
    summarise();
    return std::move(result_);
  }

 private:
  bool asked_about(const std::string& copy) const {
    return result_.task.empty() || copy == result_.task || model::base_name(copy) == result_.task;
  }

  void add(Finding finding) { result_.findings.push_back(std::move(finding)); }
  void add(std::vector<Finding> findings) {
    std::ranges::move(findings, std::back_inserter(result_.findings));
  }

  double lateness() const {
    if (!last_ || !view_.job().deadline) return 0;
    const double past = last_->place->end - (*view_.job().deadline - view_.plan().origin).count();
    return past > 1e-6 ? past : 0;
  }

  /// The copies of a task are explained once.
  void add_unplaced() {
    std::set<const model::Task*> explained;
    for (const model::UnplacedTask& unplaced : view_.plan().unplaced) {
      if (unplaced.job_key() != view_.job().key() || !asked_about(unplaced.task)) continue;
      ++unplaced_;
      const model::Task* const task = view_.task_named(unplaced.job_key(), unplaced.task);
      if (!task || explained.size() == most_unplaced || !explained.insert(task).second) continue;
      add_reasons(*task, unplaced.reasons);
      if (std::ranges::count(unplaced.reasons, model::Reason::Kind::no_room, &model::Reason::kind) > 0)
        add_drains(*task);
    }
    // A task that only waits for an unplaced one is no cause.
    std::ranges::stable_partition(result_.findings,
                                  [](const Finding& each) { return each.kind != "predecessor"; });
  }

  /// Leaves out what rules out only nodes that could not take the task anyway. Where that is not known, it
  /// gives no advice.
  void add_reasons(const model::Task& task, const std::vector<model::Reason>& reasons) {
    const double part = task.division ? model::copy_parts(task).front() : 1;
    const std::vector<model::Reason> telling =
        matcher_.refusals(task, view_.job().user, model::copy_estimate(task, part));
    for (const model::Reason& reason : reasons) {
      Finding finding = reason_finding(reason, task.name);
      if (!reason.nodes.empty() && &reason != reasons.data() &&
          std::ranges::count(telling, model::cause_of(reason), model::cause_of) == 0) {
        const model::Node* const node = view_.node(reason.nodes.front());
        if (node == nullptr || !model::was_never_measured(*node)) continue;
        finding.remedy.clear();
      }
      add(std::move(finding));
    }
  }

  /// The first few drains of nodes that could take the task.
  void add_drains(const model::Task& task) {
    const std::vector<model::Node>& nodes = view_.pool().nodes;
    std::size_t shown = 0;
    for (const model::Index index : matcher_.fitting_nodes(task, view_.job().user, Seconds{0})) {
      if (nodes[index].drains.empty() || shown++ >= most_waits) continue;
      add(drain_finding(nodes[index], nodes[index].drains.front(), task.name));
    }
  }

  void add_job_findings() {
    std::vector<ChainLink> chain = chain_to(view_, *last_);
    if (lateness() > 0) add(late_finding(view_, matcher_, chain, lateness()));
    if (view_.release() > 0) add(release_finding(view_));
    add_awaited_jobs(*first_);
    add(chain_finding(chain));

    const auto delay = [](const ChainLink& link) { return link.queueing() + link.ready.transfer; };
    if (std::ranges::count(chain, first_, &ChainLink::copy) == 0)
      chain.push_back({first_, view_.readiness(*first_)});
    std::ranges::stable_sort(chain, std::greater{}, delay);
    chain.resize(std::min(chain.size(), most_waits));
    std::ranges::stable_sort(chain, {}, [](const ChainLink& link) { return link.copy->place->start; });
    for (const ChainLink& link : chain) {
      if (link.ready.transfer > 0) add(transfer_finding(*link.copy, link.ready));
      add(queueing_findings(view_, *link.copy, link.ready.time));
    }
  }

  void add_task_findings(const Copy& copy) {
    const model::PlacedTask& place = *copy.place;
    if (view_.release() > 0) add(release_finding(view_));
    add_placement(copy);
    if (place.running) return;
    const Readiness ready = view_.readiness(copy);
    add_awaited_jobs(copy);
    if (ready.predecessor) add(predecessor_finding(copy, ready));
    if (ready.transfer > 0) add(transfer_finding(copy, ready));
    add(queueing_findings(view_, copy, ready.time));
    for (const model::Reason& reason :
         matcher_.refusals(*copy.task, view_.job().user, model::copy_estimate(*copy.task, copy.part))) {
      Finding finding = reason_finding(reason, place.task);
      finding.text.insert(0, "cannot use other nodes: ");
      if (place.start - ready.time < same_moment)
        finding.remedy.clear();  // more nodes would not start it sooner
      add(std::move(finding));
    }
  }

  void add_awaited_jobs(const Copy& copy) {
    const double end = view_.end_of_awaited_jobs(copy);
    if (end < same_moment) return;
    add({"other_jobs",
         "",
         fmt::format("cannot start for {}, until the work of other jobs that it waits for ends",
                     span_text(end)),
         "",
         {{"predecessor_end", end}}});
  }

  void add_placement(const Copy& copy) {
    const model::PlacedTask& place = *copy.place;
    const model::Node* const node = view_.node(place.node);
    if (!node) return;
    const std::vector<model::Index> fitting =
        matcher_.fitting_nodes(*copy.task, view_.job().user, model::copy_estimate(*copy.task, copy.part));
    double fastest = node->speed;
    for (const model::Index other : fitting) fastest = std::max(fastest, view_.pool().nodes[other].speed);
    Finding finding{"placement", place.task};
    finding.nodes = place.other_nodes;
    finding.nodes.insert(finding.nodes.begin(), place.node);
    finding.text =
        fmt::format("runs for {} with {} core{} on {} (speed {:g}); {} of the pool's {} nodes can take it",
                    span_text(place.end - place.start), place.cores, place.cores == 1 ? "" : "s",
                    model::some_names(finding.nodes, finding.nodes.size()), node->speed, fitting.size(),
                    view_.pool().nodes.size());
    if (fastest > node->speed) finding.text += fmt::format(", the fastest at speed {:g}", fastest);
    finding.numbers = {{"start", place.start},
                       {"end", place.end},
                       {"cores", place.cores},
                       {"speed", node->speed},
                       {"fitting_nodes", static_cast<double>(fitting.size())}};
    if (const std::optional<double> share_met = preference(*copy.task, *node)) {
      const auto preferences = static_cast<double>(copy.task->prefers.size());
      finding.text +=
          fmt::format("; this one meets {:.0f} of its {} preferences", *share_met * preferences, preferences);
      finding.numbers["preference"] = *share_met;
    }
    add(std::move(finding));
  }

  std::optional<double> preference(const model::Task& task, const model::Node& node) {
    const model::Index index = matcher_.node_set(task, view_.job().user);
    const model::Problem::NodeSet& set = matcher_.node_sets()[index];
    const auto found = std::ranges::find(set.nodes, &node - view_.pool().nodes.data());
    if (set.preference.empty() || found == set.nodes.end()) return std::nullopt;
    return set.preference[found - set.nodes.begin()];
  }

  /// Adds what a scheduler's prediction rests on. A single task has only its planned end.
  std::string describe_end() {
    const model::PlanRecord& plan = view_.plan();
    const auto job = std::ranges::find(plan.jobs, view_.job().key(), &model::PlannedJob::key);
    const auto end =
        job != plan.jobs.end() && job->prediction ? expected_end_of(*job, plan.origin) : std::nullopt;
    if (!end || (end->is_estimated() && end->optimistic == end->cautious) ||
        (!result_.task.empty() && end->is_estimated()))
      return fmt::format("ends in {}, at {}", span_text(last_->place->end),
                         format_local_time(plan.origin + Seconds{last_->place->end}));
    Finding finding{"expected_end", "", fmt::format("its expected end rests on {}", describe(end->basis))};
    if (!end->is_estimated())
      finding.remedy = "give its tasks an estimate, or wait until the first has ended";
    finding.numbers = {{"optimistic", (end->optimistic - plan.origin).count()},
                       {"expected", (end->expected - plan.origin).count()},
                       {"cautious", (end->cautious - plan.origin).count()},
                       {"planned", *job->end}};
    const auto first_of_a_task =
        std::ranges::find_if(result_.findings, [](const Finding& each) { return !each.task.empty(); });
    result_.findings.insert(first_of_a_task, std::move(finding));
    return describe(*end, plan.origin);
  }

  void summarise() {
    std::string subject = "job " + in_quotes(view_.label_of(view_.job().key()));
    if (!result_.task.empty()) subject = fmt::format("task {} of {}", in_quotes(result_.task), subject);
    const auto say = [&](const char* state, const std::string& predicate) {
      result_.state = state;
      result_.summary = subject + " " + predicate;
    };
    if (unplaced_ > 0 && unplaced_ + placed_ == 1) return say("unplaced", "is unplaced");
    if (unplaced_ > 0)
      return say("unplaced", fmt::format("has {} of its {} tasks unplaced", unplaced_, unplaced_ + placed_));
    if (!last_) {
      const bool planned =
          std::ranges::count(view_.plan().jobs, view_.job().key(), &model::PlannedJob::key) > 0;
      return planned ? say("done", "has nothing left to run") : say("waiting", "is not in the plan yet");
    }
    const double start = first_->place->start;
    const std::string end = describe_end();
    if (lateness() > 0) return say("late", fmt::format("is {} late: it {}", span_text(lateness()), end));
    if (first_->place->running) return say("running", "is running, and " + end);
    if (start < same_moment) return say("starting", "starts now, and " + end);
    say("waiting", fmt::format("starts in {}, and {}", span_text(start), end));
  }

  const JobView& view_;
  model::Matcher matcher_;
  Explanation result_;
  const Copy* first_ = nullptr;
  const Copy* last_ = nullptr;
  int placed_ = 0;
  int unplaced_ = 0;
};

template <class Named>
std::string hint_among(std::string_view name, const Named& items) {
  std::vector<std::string_view> known;
  known.reserve(items.size());
  for (const auto& item : items) known.emplace_back(item.name);
  return did_you_mean(name, known);
}

bool has_copy(const JobView& view, std::string_view name) {
  const model::Task* const task = view.task_named(view.job().key(), name);
  if (!task || task->name == name) return task != nullptr;
  model::Job alone{.user = view.job().user, .tasks = {*task}};
  model::settle_chunks(alone, view.pool());
  return model::copy_named(*task, name).value_or(model::max_tasks) < model::copy_count(alone.tasks[0]);
}

/// A plan stays in force for as long as work follows it, so what was due by `now` has started.
model::PlanRecord plan_as_of(model::PlanRecord plan, Timestamp now) {
  const double elapsed = (now - plan.origin).count();
  plan.origin = now;
  const auto count_down = [elapsed](double& time) { time = std::max(0.0, time - elapsed); };
  for (model::PlacedTask& placed : plan.placements) {
    placed.start -= elapsed;
    placed.running |= placed.start < -1;
    count_down(placed.end);
  }
  for (model::PlannedJob& job : plan.jobs) {
    if (job.end) count_down(*job.end);
    if (job.cautious_end) count_down(*job.cautious_end);
    if (!job.prediction) continue;
    count_down(job.prediction->optimistic);
    count_down(job.prediction->expected);
  }
  return plan;
}

}  // namespace

void add_causes(Explanation& explanation, const std::vector<Finding>& causes) {
  std::vector<Finding>& findings = explanation.findings;
  findings.insert(explanation.state == "unplaced" ? findings.end() : findings.begin(), causes.begin(),
                  causes.end());
}

Explanation explain_job(std::span<const model::Job> jobs, const model::Pool& pool,
                        const model::PlanRecord& plan, const model::JobKey& job, std::string_view task,
                        std::optional<Timestamp> now) {
  if (now && *now > plan.origin) return explain_job(jobs, pool, plan_as_of(plan, *now), job, task);
  const auto found = std::ranges::find(jobs, job, &model::Job::key);
  if (found == jobs.end())
    throw InputError(fmt::format("there is no job {}{}", in_quotes(job.name), hint_among(job.name, jobs)));
  const JobView view(jobs, pool, plan, *found);
  if (!task.empty() && !has_copy(view, task)) {
    throw InputError(fmt::format("job {} has no task {}{}", in_quotes(job.name), in_quotes(task),
                                 hint_among(task, found->tasks)));
  }
  return Explainer(view, task).explain();
}

}  // namespace blomers::explain
