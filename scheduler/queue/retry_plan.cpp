#include "scheduler/queue/retry_plan.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

#include "core/error.hpp"
#include "planner/model/variables/task_source.hpp"
#include "protocol/orders/order.hpp"

namespace blomers::service {
namespace {

std::vector<std::string> paths_in(const std::vector<model::File>& files) {
  std::vector<std::string> paths(files.size());
  std::ranges::transform(files, paths.begin(), &model::File::path);
  return paths;
}

/// Where a task's definition came from is no part of its work.
std::vector<model::Variable> own_variables(const model::Task& task) {
  std::vector<model::Variable> variables = task.execution.environment;
  std::erase_if(variables, [](const model::Variable& each) { return each.name == model::source_variable; });
  return variables;
}

bool is_same_work(const model::Task& a, const model::Task& b) {
  const auto work = [](const model::Task& task) {
    const model::Execution& rules = task.execution;
    return std::tie(task.command, task.division, task.after, rules.script, rules.shell, rules.directory,
                    rules.pre, rules.post, rules.input, rules.output, rules.errors);
  };
  return work(a) == work(b) && own_variables(a) == own_variables(b) &&
         paths_in(a.execution.reads) == paths_in(b.execution.reads) &&
         paths_in(a.execution.writes) == paths_in(b.execution.writes);
}

bool mentions_index(const model::Task& task) {
  const model::Execution& rules = task.execution;
  std::vector<std::string> texts{task.command, rules.script, rules.pre, rules.post};
  for (const auto* files : {&rules.reads, &rules.writes})
    std::ranges::move(paths_in(*files), std::back_inserter(texts));
  const auto names_it = [](std::string_view text) {
    return text.find("BLOMERS_INDEX") != std::string_view::npos;
  };
  const auto may_number = [&](std::string_view pattern) {
    return names_it(pattern) || pattern.find('%') != std::string_view::npos;
  };
  return std::ranges::any_of(texts, names_it) || may_number(rules.input) || may_number(rules.output) ||
         may_number(rules.errors);
}

/// What tells a copy from the others of its task. A copy of a sweep is known by its values, so that it is
/// found again after a line was put before it.
std::string identity_of(const model::Task& task, int copy, bool by_name) {
  const std::string name = model::copy_name(task, copy);
  std::string identity;
  for (const auto& [variable, value] : orders::sweep_values(task, name))
    identity.append(variable).append("=").append(value).push_back('\0');
  if (by_name || identity.empty() || identity.find("BLOMERS_INDEX") != std::string::npos)
    identity.append(name, task.name.size());
  return identity;
}

bool has_same_copies(const model::Task& a, const model::Task& b) {
  return std::tie(a.count, a.indices, a.sweep) == std::tie(b.count, b.indices, b.sweep);
}

class RetryPlanner {
 public:
  RetryPlanner(const queue::JobDefinition& before, const model::Job& after)
      : before_(before), after_(after), pasts_(before.copy_count(), Past::none) {}

  void add(const db::RunRow& run) {
    const std::optional<int> number = before_.number_of(run.task);
    if (!number) return plan_.strays.push_back(run.task);
    Past& past = pasts_[*number] = Past::unfinished;
    if (run.state == "done") past = Past::done;
    if (run.state == "failed") past = Past::failed;
    if (run.state == "cancelled") past = Past::cancelled;
  }

  RetryPlan plan() && {
    // The caller's own environment differs from one login to the next, and so is no part of the work.
    const model::Job& before = before_.job();
    const bool same_setting = before.directory == after_.directory &&
                              (after_.environment.complete() || before.environment == after_.environment);
    for (const int position : model::precedence_order(after_)) {
      const model::Task& task = after_.tasks[position];
      const std::optional<std::size_t> earlier = before_.position_of(task.name);
      const bool follows_a_repeat = std::ranges::any_of(
          task.after, [this](const model::Dependency& each) { return repeated_.contains(each.task); });
      if (!same_setting || follows_a_repeat || !earlier || !is_same_work(before.tasks[*earlier], task) ||
          !keep_copies(*earlier, task))
        repeated_.insert(task.name);
    }
    for (int number = 0; number < before_.copy_count(); ++number) {
      if (pasts_[number] != Past::none && pasts_[number] != Past::kept) plan_.forgotten.push_back(number);
    }
    return std::move(plan_);
  }

 private:
  /// Of a copy's run in the journal.
  enum class Past : std::uint8_t { none, unfinished, done, failed, cancelled, kept };

  /// False if what waits for the task must run again.
  bool keep_copies(std::size_t position, const model::Task& after) {
    const model::Task& before = before_.job().tasks[position];
    const queue::JobDefinition::TaskFacts& facts = before_.facts(position);
    bool settled = true;
    if (has_same_copies(before, after)) {
      for (int copy = 0; copy < facts.copies; ++copy) settled &= keep(facts.first_number + copy, after);
      return settled;
    }
    const bool by_name = mentions_index(after);
    std::multimap<std::string, int> unmatched;
    for (int copy = 0; copy < facts.copies; ++copy)
      unmatched.emplace(identity_of(before, copy, by_name), facts.first_number + copy);
    for (int copy = 0, count = model::copy_count(after); copy < count; ++copy) {
      const std::string identity = identity_of(after, copy, by_name);
      const auto match = unmatched.lower_bound(identity);
      if (match == unmatched.end() || match->first != identity) {
        settled = false;
        continue;
      }
      const int number = unmatched.extract(match).mapped();
      settled &= keep(number, after);
      if (pasts_[number] == Past::kept && before_.name_at(number) != model::copy_name(after, copy))
        plan_.renamed.emplace_back(before_.name_at(number), model::copy_name(after, copy));
    }
    return settled && unmatched.empty();
  }

  /// False if it has failed or was cancelled, and runs again.
  bool keep(int number, const model::Task& after) {
    Past& past = pasts_[number];
    if (past != Past::done && (past != Past::failed || !after.execution.may_fail))
      return past != Past::failed && past != Past::cancelled;
    past = Past::kept;
    ++plan_.kept;
    return true;
  }

  const queue::JobDefinition& before_;
  const model::Job& after_;
  std::vector<Past> pasts_;  ///< by number
  std::set<std::string_view> repeated_;
  RetryPlan plan_;
};

/// Those that `given` does not set keep their values, and their places.
model::Environment merged(const model::Environment& stored, const model::Environment& given) {
  if (given.complete()) return given;
  std::vector<model::Variable> variables = stored.variables();
  for (const model::Variable& variable : given.variables()) {
    const auto same = std::ranges::find(variables, variable.name, &model::Variable::name);
    (same != variables.end() ? *same : variables.emplace_back()) = variable;
  }
  return {std::move(variables), stored.complete()};
}

/// How work is cut follows the pool, which may have changed since.
void keep_chunks(const model::Job& stored, model::Task& task) {
  const auto before = std::ranges::find(stored.tasks, task.name, &model::Task::name);
  if (before != stored.tasks.end() && before->division && task.division->units == before->division->units)
    task.division->workers = before->division->workers;
}

}  // namespace

RetryPlan plan_retry(const queue::JobDefinition& before, const model::Job& after,
                     const db::JobJournal& journal, queue::JobId id) {
  RetryPlanner planner(before, after);
  journal.for_each_run(id, "", [&planner](const db::RunRow& run) { planner.add(run); });
  return std::move(planner).plan();
}

RetryPlan plan_retry(queue::QueuedJob ended, const std::vector<std::string>& names) {
  if (!ended.finished()) throw InputError("the job was cancelled as a whole, so retry it as a whole");
  RetryPlan plan{.forgotten = ended.reopen(names)};
  plan.kept = ended.task_count() - ended.waiting();
  return plan;
}

model::Job corrected_definition(const model::Job& stored, model::Job corrected) {
  if (corrected.service_class == model::ServiceClass::guaranteed)
    throw InputError("a guarantee is given only to a new job; submit this file, or take its class out");
  corrected.name = stored.name;
  corrected.user = stored.user;
  // A relative folder was taken from where the job was first submitted.
  if (corrected.directory.empty() ||
      (!corrected.directory.starts_with('/') && stored.directory.ends_with('/' + corrected.directory))) {
    corrected.directory = stored.directory;
  } else {
    corrected.directory = std::filesystem::path(stored.directory) / corrected.directory;
  }
  corrected.environment = merged(stored.environment, corrected.environment);
  if (!corrected.umask) corrected.umask = stored.umask;
  if (corrected.announcements.empty()) corrected.announcements = stored.announcements;
  if (corrected.after_jobs.empty()) {
    corrected.after_jobs = stored.after_jobs;
    corrected.after_any = stored.after_any;
  }
  for (model::Task& task : corrected.tasks) {
    if (task.division) keep_chunks(stored, task);
  }
  return corrected;
}

}  // namespace blomers::service
