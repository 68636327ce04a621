// Quotas and limits on running tasks, and how much of each a task takes while it runs.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "planner/model/job.hpp"
#include "planner/model/pool.hpp"
#include "planner/model/reason.hpp"

namespace blomers::model {

/// The most of one thing that a set of tasks may hold at once.
struct Limit {
  enum class Scope { user, group, job, category, task };
  enum class Measure { cores, gpus, memory, tasks };

  Scope scope = Scope::user;
  Measure measure = Measure::tasks;
  JobKey job;        ///< unless it is a quota
  std::string name;  ///< of the user, group, category or task
  double most = 0;

  bool is_quota() const { return scope == Scope::user || scope == Scope::group; }

  friend auto operator<=>(const Limit&, const Limit&) = default;
};

struct Claim {
  Limit limit;
  double amount = 0;
};

/// The user's own quota, or else the one for "*"; then those of the user's groups.
std::vector<const Quota*> quotas_of(std::span<const Quota> quotas, const std::string& user);

/// "the quota of the user ada" or "the quota of the group lab".
std::string quota_name(const Quota& quota, const std::string& user);
/// The same, or "the job's max-running" and the like.
std::string limit_name(const Limit& limit);
/// "4 cores", "2 GPUs", "8 GiB of memory" or "3 tasks".
std::string amount_text(Limit::Measure measure, double amount);

/// For one thread. The pool must outlive it.
class Limits {
 public:
  explicit Limits(const Pool& pool) : pool_(pool) {}

  /// Those of one copy that holds these cores and this memory on each of its nodes.
  std::vector<Claim> claims(const Job& job, const Task& task, int cores, Bytes memory);
  /// What a copy counts against a quota of GPUs. One that it shares counts as its part of the smallest that
  /// would do.
  double gpus_of(const Task& task);

  /// The quotas that one copy alone would pass.
  std::vector<Reason> obstacles(const Job& job, const Task& task);
  /// The most cores that the planner may give a task of this user on each node.
  int most_cores(const std::string& user, const Task& task);

 private:
  const std::vector<const Quota*>& quotas_for(const std::string& user);
  int category_limit(const Job& job, const std::string& category);

  const Pool& pool_;
  std::map<std::string, std::vector<const Quota*>> quotas_;  ///< by user
  std::map<JobKey, std::map<std::string, int>> categories_;
  std::map<GpuFilter, double> gpu_shares_;
};

}  // namespace blomers::model
