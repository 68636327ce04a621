#include "planner/model/conversion/named_problem.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "planner/model/conversion/job_gates.hpp"
#include "planner/model/conversion/limit_columns.hpp"
#include "planner/model/conversion/matching.hpp"
#include "planner/model/conversion/supply.hpp"

namespace blomers::model {
namespace {

/// The copies of one task that others may have to wait for.
struct Stage {
  const Task* task = nullptr;
  std::vector<Index> copies;  ///< in the problem
  std::vector<double> parts;  ///< of the task's output, for each of `copies`
  bool unplaced = false;      ///< whether any copy fits nowhere
};

/// Stages, each with the bytes that a whole copy of it sends.
using GateKey = std::vector<std::pair<const Stage*, std::int64_t>>;

class ProblemBuilder {
 public:
  ProblemBuilder(std::span<const Job> jobs, const Pool& pool, const Situation& situation)
      : pool_(pool),
        situation_(situation),
        matcher_(pool),
        columns_(jobs, pool),
        limits_(pool),
        job_gates_(jobs, problem_) {
    named_.outline.origin = situation.origin;
    named_.outline.policy = problem_.policy = situation.policy;
    for (const Node& node : pool.nodes) {
      any_load_ |= node.load_factor < 1;
      node_indexes_.emplace(node.name, named_.outline.nodes.size());
      named_.outline.nodes.push_back({node.name, node.site, offered(node).cores, node.unavailable});
    }
  }

  void add(const Job& job) {
    job_ = &job;
    const auto progress = situation_.jobs.find(job.id);
    progress_ = progress == situation_.jobs.end() ? nullptr : &progress->second;
    add_job_entries();
    stages_.assign(job.tasks.size(), {});
    stages_by_name_ = decltype(stages_by_name_)(job.tasks.size());
    gates_.clear();
    all_promised_ = true;
    promised_end_ = 0;
    for (const int position : precedence_order(job)) add_stage(job.tasks[position], stages_[position]);
    if (all_promised_ && promised_end_ > 0) problem_.jobs.back().promised_end = promised_end_;
  }

  NamedProblem finish() && {
    problem_.node_sets = matcher_.node_sets();
    if (Amounts shared = columns_.pool_offer(pool_); !shared.empty())
      problem_.pool_capacity = {{0, std::move(shared)}};
    limits_.apply(problem_);
    add_supply(problem_, pool_, columns_, situation_.origin);
    if (named_.earlier) named_.earlier->placements.resize(problem_.tasks.size());
    return std::move(named_);
  }

 private:
  /// Timestamps near 2e9 s have noise in their last digits, which rounding to microseconds removes.
  Time plan_time(Timestamp time) const { return std::round((time - situation_.origin).count() * 1e6) / 1e6; }

  void add_job_entries() {
    const auto [user, added] = user_indexes_.emplace(job_->user, user_indexes_.size());
    if (added) {
      const auto known = situation_.users.find(job_->user);
      const UserAccount account = known == situation_.users.end() ? UserAccount{} : known->second;
      problem_.users.push_back({account.share, account.used.count()});
    }
    Problem::Job& flat = problem_.jobs.emplace_back(Problem::Job{user->second, rank_of(*job_)});
    PlannedJob& planned =
        named_.outline.jobs.emplace_back(PlannedJob{job_->name, job_->user, job_->priority});
    planned.id = job_->id;
    if (job_->start) flat.release = std::max(0.0, plan_time(*job_->start));
    if (const auto submitted = situation_.submitted.find(job_->id); submitted != situation_.submitted.end())
      flat.age =
          std::max(0.0, -plan_time(std::max(submitted->second, job_->start.value_or(submitted->second))));
    if (job_->deadline) planned.deadline = flat.deadline = plan_time(*job_->deadline);
    for (const Task& task : job_->tasks) {
      if (task.after.empty()) continue;
      Precedence& precedence = planned.precedence.emplace_back(Precedence{task.name});
      for (const Dependency& dependency : task.after) precedence.after.push_back(dependency.task);
    }
  }

  void add_stage(const Task& task, Stage& stage) {
    stage.task = &task;
    stages_by_name_.emplace(task.name, &stage);
    const std::vector<double> parts = copy_parts(task);
    std::vector<Reason> blocked = limits_.limits().obstacles(*job_, task);
    for (const Dependency& dependency : task.after) {
      if (stages_by_name_.at(dependency.task)->unplaced)
        blocked.push_back({Reason::Kind::predecessor, dependency.task});
    }
    std::optional<Problem::Task> flat;  // what the waiting copies have in common
    const std::vector<Reason>* obstacles = nullptr;
    for (std::size_t copy = 0; copy < parts.size(); ++copy) {
      std::string name = copy_name(task, static_cast<int>(copy));
      const TaskProgress* const progress = progress_of(name);
      if (progress && add_started(*progress, name, parts[copy], stage)) continue;

      const bool alike = task.copy_estimates.empty();
      const Seconds estimate = alike ? copy_estimate(task, parts[copy]) : task.copy_estimates[copy];
      if (!obstacles || task.division || !alike) obstacles = &matcher_.obstacles(task, job_->user, estimate);
      const JobGates::Wait wait =
          task.after.empty() ? job_gates_.wait_of(*job_, task, static_cast<int>(copy)) : JobGates::Wait{};
      if (!obstacles->empty() || !blocked.empty() || !wait.blocked.empty()) {
        add_unplaced(std::move(name), *obstacles, blocked.empty() ? wait.blocked : blocked);
        stage.unplaced = true;
        continue;
      }
      if (!flat) flat = {.shape = shape_of(task, task.nodes), .after = gates_of(task, parts.size())};
      flat->estimate = estimate.count();
      if (any_load_ && task.cpu_share < 1) allow_for_waiting(task, *flat);
      if (task.after.empty()) flat->after = wait.gates;
      add_copy(*flat, std::move(name), parts[copy], stage);
      if (!progress || !add_promise(*progress, task)) all_promised_ = false;
    }
    limits_.add(problem_, *job_, task, stage.copies);
  }

  /// Outside load has lowered some nodes' speeds, but does not slow the time in which a task waits.
  void allow_for_waiting(const Task& task, Problem::Task& flat) {
    constexpr std::size_t most_durations = 1 << 20;
    const Index set = problem_.shapes[flat.shape].node_set;
    const std::vector<Index>& nodes = matcher_.node_sets()[set].nodes;
    const Node& first = pool_.nodes[nodes.front()];
    const auto differs = [&](Index node) { return pool_.nodes[node].load_factor != first.load_factor; };
    if (std::ranges::none_of(nodes, differs)) {
      flat.estimate *= first.speed / speed_for(task, first);
      return;
    }
    const auto [row, added] = rows_.try_emplace({set, flat.estimate, task.cpu_share}, none);
    if (added && problem_.durations.size() < most_durations) {
      row->second = static_cast<Index>(problem_.durations.size());
      for (const Index node : nodes)
        problem_.durations.push_back(flat.estimate / speed_for(task, pool_.nodes[node]));
    }
    flat.durations = row->second;
  }

  const TaskProgress* progress_of(const std::string& name) const {
    if (!progress_) return nullptr;
    const auto found = progress_->find(name);
    return found == progress_->end() ? nullptr : &found->second;
  }

  /// None if any has left the pool.
  std::vector<Index> nodes_of(const TaskProgress& progress) const {
    std::vector<Index> nodes;
    for (const std::string& name : progress.nodes) {
      const auto found = node_indexes_.find(name);
      if (found == node_indexes_.end()) return {};
      nodes.push_back(found->second);
    }
    return nodes;
  }

  void add_copy(Problem::Task flat, std::string name, double part, Stage& stage) {
    flat.job = static_cast<Index>(problem_.jobs.size() - 1);
    stage.copies.push_back(static_cast<Index>(problem_.tasks.size()));
    stage.parts.push_back(part);
    job_gates_.note(*job_, name, stage.copies.back());
    problem_.tasks.push_back(std::move(flat));
    named_.task_names.push_back(std::move(name));
  }

  void add_unplaced(std::string name, std::vector<Reason> reasons, const std::vector<Reason>& blocked) {
    const std::size_t shown = std::min(blocked.size(), Reason::max_named_nodes);
    reasons.insert(reasons.end(), blocked.begin(), blocked.begin() + static_cast<std::ptrdiff_t>(shown));
    job_gates_.note(*job_, name, none);
    named_.outline.unplaced.push_back({job_->name, std::move(name), std::move(reasons), job_->id});
    ++named_.outline.jobs.back().unplaced;
  }

  /// False if the copy still has to be planned.
  bool add_started(const TaskProgress& progress, const std::string& name, double part, Stage& stage) {
    if (progress.state == TaskProgress::State::promised) return false;
    const bool done = progress.state == TaskProgress::State::done;
    // Finished work matters only while its data may take time to fetch.
    if (done && !pool_.network.limited()) return true;
    std::vector<Index> nodes = nodes_of(progress);
    if (nodes.empty()) return done;

    constexpr Time soon = 0.001;  // work that has overrun its time still holds its place
    const Time end = done ? std::min(0.0, plan_time(progress.end)) : std::max(soon, plan_time(progress.end));
    const Time start = std::min(end, plan_time(progress.start));
    const Index shape = shape_of(*stage.task, static_cast<int>(nodes.size()));
    problem_.running.push_back({static_cast<Index>(problem_.tasks.size()), std::move(nodes), start, end,
                                static_cast<double>(progress.cores)});
    add_copy({.shape = shape, .estimate = copy_estimate(*stage.task, part).count()}, name, part, stage);
    promised_end_ = std::max(promised_end_, end);
    return true;
  }

  /// Puts the last copy into the earlier plan. False if its nodes are gone.
  bool add_promise(const TaskProgress& progress, const Task& task) {
    const std::vector<Index> nodes = nodes_of(progress);
    if (std::ssize(nodes) != task.nodes) return false;
    Plan& earlier = named_.earlier ? *named_.earlier : named_.earlier.emplace();
    earlier.placements.resize(problem_.tasks.size());
    earlier.placements.back() = {
        nodes.front(), nodes.size() > 1 ? static_cast<Index>(earlier.other_nodes.size()) : none,
        plan_time(progress.start), plan_time(progress.end),
        static_cast<double>(std::clamp(progress.cores, task.cores, most_cores(task)))};
    earlier.other_nodes.insert(earlier.other_nodes.end(), nodes.begin() + 1, nodes.end());
    earlier.makespan = std::max(earlier.makespan, earlier.placements.back().end);
    promised_end_ = std::max(promised_end_, earlier.placements.back().end);
    return true;
  }

  int most_cores(const Task& task) { return limits_.limits().most_cores(job_->user, task); }

  Index shape_of(const Task& task, int node_count) {
    const bool elastic = most_cores(task) > task.cores;
    Problem::Shape shape{matcher_.node_set(task, job_->user), columns_.demand(task),
                         columns_.pool_demand(task),          node_count,
                         elastic ? most_cores(task) : 0,      elastic ? task.serial : 0};
    const auto [found, added] = shapes_.try_emplace(
        {shape.node_set, shape.demand, shape.pool_demand, node_count, shape.max_cores, shape.serial},
        shapes_.size());
    if (added) problem_.shapes.push_back(std::move(shape));
    return found->second;
  }

  /// A stage larger than the waiting one keeps a gate of its own, and the others share one, so that a
  /// dependency costs the smaller of its two counts.
  std::vector<Index> gates_of(const Task& task, std::size_t copies) {
    std::vector<Index> gates;
    GateKey small;
    for (const Dependency& dependency : task.after) {
      const Stage* const stage = stages_by_name_.at(dependency.task);
      const std::int64_t bytes =
          pool_.network.limited() ? dependency.data.value_or(stage->task->output).count : 0;
      if (stage->copies.size() > copies) {
        gates.push_back(gate_of({{stage, bytes}}));
      } else if (!stage->copies.empty()) {
        small.emplace_back(stage, bytes);
      }
    }
    std::ranges::sort(small);
    if (!small.empty()) gates.push_back(gate_of(small));
    return gates;
  }

  Index gate_of(const GateKey& key) {
    const auto [found, added] = gates_.try_emplace(key, problem_.gates.size());
    if (!added) return found->second;
    Problem::Gate& gate = problem_.gates.emplace_back();
    const bool sends = std::ranges::any_of(key, [](const auto& source) { return source.second > 0; });
    for (const auto& [stage, bytes] : key) {
      gate.tasks.insert(gate.tasks.end(), stage->copies.begin(), stage->copies.end());
      if (!sends) continue;
      for (const double part : stage->parts) gate.bytes.push_back(part * static_cast<double>(bytes));
    }
    return found->second;
  }

  const Pool& pool_;
  const Situation& situation_;
  Matcher matcher_;
  Columns columns_;
  LimitColumns limits_;
  NamedProblem named_;
  Problem& problem_ = named_.problem;
  JobGates job_gates_;
  std::unordered_map<std::string_view, Index> node_indexes_;
  std::unordered_map<std::string, Index> user_indexes_;
  std::map<std::tuple<Index, Amounts, Amounts, int, int, double>, Index> shapes_;
  bool any_load_ = false;
  std::map<std::tuple<Index, Time, double>, Index> rows_;  ///< of durations, by node set, estimate and share

  // Of the job being added.
  const Job* job_ = nullptr;
  const JobProgress* progress_ = nullptr;
  std::vector<Stage> stages_;
  std::unordered_map<std::string_view, const Stage*> stages_by_name_;
  std::map<GateKey, Index> gates_;
  bool all_promised_ = true;
  Time promised_end_ = 0;
};

bool has_unsettled_chunks(const Task& task) {
  return task.division && task.division->workers == 0;
}

void settle_with(Matcher& matcher, Job& job, const Pool& pool) {
  for (Task& task : job.tasks) {
    if (!has_unsettled_chunks(task)) continue;
    std::int64_t slots = 0;
    for (const Index node : matcher.fitting_nodes(task, job.user, Seconds{0})) {
      const Sizes sizes = offered(pool.nodes[node]);
      std::int64_t concurrent = sizes.cores / task.cores;
      if (task.memory.count > 0) concurrent = std::min(concurrent, sizes.memory.count / task.memory.count);
      if (task.disk.count > 0) concurrent = std::min(concurrent, sizes.disk.count / task.disk.count);
      slots += concurrent;
    }
    task.division->workers = static_cast<int>(std::clamp<std::int64_t>(slots / task.nodes, 1, max_workers));
  }
}

}  // namespace

void settle_chunks(Job& job, const Pool& pool) {
  if (std::ranges::none_of(job.tasks, has_unsettled_chunks)) return;
  Matcher matcher(pool);
  settle_with(matcher, job, pool);
}

NamedProblem make_problem(std::span<const Job> jobs, const Pool& pool, const Situation& situation) {
  ProblemBuilder builder(jobs, pool, situation);
  std::optional<Matcher> matcher;
  for (const Job& job : jobs) {
    if (std::ranges::none_of(job.tasks, has_unsettled_chunks)) {
      builder.add(job);
      continue;
    }
    Job settled = job;
    settle_with(matcher ? *matcher : matcher.emplace(pool), settled, pool);
    builder.add(settled);
  }
  return std::move(builder).finish();
}

}  // namespace blomers::model
