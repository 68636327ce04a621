#include "planner/model/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "planner/model/gpu_supply.hpp"

namespace blomers::model {

std::vector<const Quota*> quotas_of(std::span<const Quota> quotas, const std::string& user) {
  std::vector<const Quota*> found;
  auto own = user.empty() ? quotas.end() : std::ranges::find(quotas, user, &Quota::user);
  if (own == quotas.end()) own = std::ranges::find(quotas, "*", &Quota::user);
  if (own != quotas.end()) found.push_back(&*own);
  for (const Quota& quota : quotas) {
    if (std::ranges::count(quota.members, user) > 0) found.push_back(&quota);
  }
  return found;
}

std::string quota_name(const Quota& quota, const std::string& user) {
  return limit_name(quota.group.empty() ? Limit{.scope = Limit::Scope::user, .name = user}
                                        : Limit{.scope = Limit::Scope::group, .name = quota.group});
}

std::string limit_name(const Limit& limit) {
  const std::string name = printable(limit.name);
  switch (limit.scope) {
    case Limit::Scope::user:
      return name.empty() ? "the quota of each user" : "the quota of the user " + name;
    case Limit::Scope::group:
      return "the quota of the group " + name;
    case Limit::Scope::job:
      return "the job's max-running";
    case Limit::Scope::category:
      return "the max-running of the category " + name;
    case Limit::Scope::task:
      break;
  }
  return "the task's max-running";
}

std::string amount_text(Limit::Measure measure, double amount) {
  if (measure == Limit::Measure::memory)
    return format_bytes({static_cast<std::int64_t>(std::clamp(amount, 0.0, 0x1p62))}) + " of memory";
  const char* noun = measure == Limit::Measure::cores ? "core" : "task";
  if (measure == Limit::Measure::gpus) noun = "GPU";
  return fmt::format("{} {}{}", std::round(amount * 100) / 100, noun, amount == 1 ? "" : "s");
}

std::vector<Claim> Limits::claims(const Job& job, const Task& task, int cores, Bytes memory) {
  using Measure = Limit::Measure;
  using Scope = Limit::Scope;
  std::vector<Claim> found;
  for (const Quota* const quota : quotas_for(job.user)) {
    const auto claim = [&](Measure measure, double most, double amount) {
      if (amount <= 0) return;
      found.push_back({quota->group.empty() ? Limit{Scope::user, measure, {}, job.user, most}
                                            : Limit{Scope::group, measure, {}, quota->group, most},
                       amount});
    };
    if (quota->cores) claim(Measure::cores, *quota->cores, 1.0 * cores * task.nodes);
    if (quota->gpus) claim(Measure::gpus, *quota->gpus, gpus_of(task));
    if (quota->memory) {
      claim(Measure::memory, static_cast<double>(quota->memory->count),
            static_cast<double>(memory.count) * task.nodes);
    }
  }
  const auto count_among = [&](Scope scope, const std::string& name, int most) {
    if (most > 0) found.push_back({{scope, Measure::tasks, job.key(), name, static_cast<double>(most)}, 1});
  };
  count_among(Scope::job, "", job.max_running);
  if (task.category.empty()) {
    count_among(Scope::task, task.name, task.max_running);
  } else {
    count_among(Scope::category, task.category, category_limit(job, task.category));
  }
  return found;
}

double Limits::gpus_of(const Task& task) {
  const Requirement* const need = gpu_need(task);
  if (need == nullptr) return 0;
  const double count = 1.0 * need->amount * task.nodes;
  if (!need->gpu.shared) return count;
  const auto [share, added] = gpu_shares_.try_emplace(need->gpu, 1e-6);
  for (std::size_t node = 0; added && node < pool_.nodes.size(); ++node) {
    for (const Gpu& gpu : pool_.nodes[node].gpus) {
      if (!suits(gpu, need->gpu)) continue;
      const double part = static_cast<double>(need->gpu.memory.count) / static_cast<double>(gpu.memory.count);
      share->second = std::max(share->second, std::floor(part * 1e6) / 1e6);
    }
  }
  return count * share->second;
}

std::vector<Reason> Limits::obstacles(const Job& job, const Task& task) {
  std::vector<Reason> reasons;
  if (pool_.quotas.empty()) return reasons;
  for (const auto& [limit, amount] : claims(job, task, task.cores, task.memory)) {
    if (amount <= limit.most) continue;
    const char* subject = limit.measure == Limit::Measure::cores ? "cores" : "memory";
    reasons.push_back({.kind = Reason::Kind::pool_resource,
                       .subject = limit.measure == Limit::Measure::gpus ? std::string(gpu_resource) : subject,
                       .found = limit_name(limit),
                       .needed = amount,
                       .available = limit.most});
  }
  return reasons;
}

int Limits::most_cores(const std::string& user, const Task& task) {
  int most = task.max_cores;
  for (const Quota* const quota : quotas_for(user)) {
    if (quota->cores) most = std::min(most, *quota->cores / task.nodes);
  }
  return std::max(most, task.cores);
}

const std::vector<const Quota*>& Limits::quotas_for(const std::string& user) {
  const auto [entry, added] = quotas_.try_emplace(user);
  if (added) entry->second = quotas_of(pool_.quotas, user);
  return entry->second;
}

int Limits::category_limit(const Job& job, const std::string& category) {
  const auto [entry, added] = categories_.try_emplace(job.key());
  std::map<std::string, int>& least = entry->second;
  for (std::size_t at = 0; added && at < job.tasks.size(); ++at) {
    const Task& task = job.tasks[at];
    if (task.max_running == 0) continue;
    int& most = least.try_emplace(task.category, task.max_running).first->second;
    most = std::min(most, task.max_running);
  }
  return least[category];
}

}  // namespace blomers::model
