#include "scheduler/queue/retry_plan.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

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
std::string identity_of(const model::Task& task, const std::string& copy, bool by_name) {
  std::string identity;
  for (const auto& [name, value] : orders::sweep_values(task, copy))
    identity.append(name).append("=").append(value).push_back('\0');
  return by_name || identity.empty() || identity.find("BLOMERS_INDEX") != std::string::npos ? identity + copy
                                                                                            : identity;
}

class RetryPlanner {
 public:
  RetryPlanner(const model::Job& before, const model::Job& after, const std::vector<db::RunRow>& runs)
      : after_(after), runs_(runs) {
    // The caller's own environment differs from one login to the next, and so is no part of the work.
    const bool same_setting = before.directory == after.directory &&
                              (after.environment.complete() || before.environment == after.environment);
    for (const model::Task& task : before.tasks) {
      if (same_setting) earlier_[task.name] = &task;
    }
    for (const db::RunRow& run : runs) states_[run.task] = run.state;
  }

  RetryPlan plan() && {
    for (const int position : model::precedence_order(after_)) {
      const model::Task& task = after_.tasks[position];
      const auto earlier = earlier_.find(task.name);
      const bool follows_a_repeat = std::ranges::any_of(
          task.after, [this](const model::Dependency& each) { return repeated_.contains(each.task); });
      if (follows_a_repeat || earlier == earlier_.end() || !is_same_work(*earlier->second, task) ||
          !keep_copies(*earlier->second, task))
        repeated_.insert(task.name);
    }
    for (const db::RunRow& run : runs_) {
      if (!kept_.contains(run.task)) plan_.forgotten.push_back(run.task);
    }
    return std::move(plan_);
  }

 private:
  /// False if what waits for the task must run again.
  bool keep_copies(const model::Task& before, const model::Task& after) {
    const bool by_name = mentions_index(after);
    std::multimap<std::string, std::string> unmatched;
    for (int copy = 0, count = model::copy_count(before); copy < count; ++copy) {
      const std::string name = model::copy_name(before, copy);
      unmatched.emplace(identity_of(before, name, by_name), name);
    }
    bool settled = true;
    for (int copy = 0, count = model::copy_count(after); copy < count; ++copy) {
      const std::string name = model::copy_name(after, copy);
      const std::string identity = identity_of(after, name, by_name);
      const auto match = unmatched.lower_bound(identity);
      const bool is_new = match == unmatched.end() || match->first != identity;
      settled &= !is_new && keep(unmatched.extract(match).mapped(), name, after.execution.may_fail);
    }
    return settled && unmatched.empty();
  }

  /// False if it has failed or was cancelled, and runs again.
  bool keep(const std::string& old_name, const std::string& name, bool may_fail) {
    const std::string_view state = states_[old_name];
    if (state != "done" && (state != "failed" || !may_fail)) return state != "failed" && state != "cancelled";
    kept_.insert(old_name);
    if (old_name != name) plan_.renamed.emplace_back(old_name, name);
    return true;
  }

  const model::Job& after_;
  const std::vector<db::RunRow>& runs_;
  std::map<std::string_view, const model::Task*> earlier_;
  std::unordered_map<std::string, std::string_view> states_;
  std::set<std::string_view> repeated_;
  std::set<std::string> kept_;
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

RetryPlan plan_retry(const model::Job& before, const model::Job& after, const std::vector<db::RunRow>& runs) {
  return RetryPlanner(before, after, runs).plan();
}

RetryPlan plan_retry(queue::QueuedJob ended, const std::vector<std::string>& names) {
  if (!ended.finished()) throw InputError("the job was cancelled as a whole, so retry it as a whole");
  RetryPlan plan;
  for (const int number : ended.reopen(names)) plan.forgotten.push_back(ended.name_at(number));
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
