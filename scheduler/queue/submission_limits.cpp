#include "scheduler/queue/submission_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/text.hpp"
#include "planner/model/limits.hpp"
#include "wire/call.hpp"

namespace blomers::service {
namespace {

void add_cap_keys(std::vector<settings::Key>& keys, const std::string& role, RoleCaps& caps) {
  using Text = const std::string&;
  const auto add = [&](const char* name, std::function<void(Text)> read) {
    keys.push_back({.name = fmt::format("limits.{}.{}", role, name), .read = std::move(read)});
  };
  add("priority", [&caps](Text text) {
    caps.priority = static_cast<int>(settings::read_whole(text, 0, model::max_priority));
  });
  add("guaranteed", [&caps](Text text) { caps.guaranteed = settings::read_truth(text); });
  add("reserved_time", [&caps](Text text) {
    caps.reserved_time = equals_ignoring_case(trim(text), "unlimited")
                             ? std::nullopt
                             : std::optional(settings::read_duration(text, Seconds{0}, Seconds{1e12}));
  });
}

/// At its widest, and at speed 1.
Seconds reserved_by(const model::Task& task) {
  if (!task.command.empty()) return Seconds{0};
  const double copies = model::copy_count(task);
  const Seconds time =
      task.division ? task.estimate + task.division->overhead * copies : task.estimate * copies;
  return time * std::max(task.cores, task.max_cores) * task.nodes;
}

Seconds reserved_by(const model::Job& job) {
  Seconds sum{0};
  for (const model::Task& task : job.tasks) sum += reserved_by(task);
  return sum;
}

std::int64_t unfinished_tasks(const queue::QueuedJob& job) {
  return job.waiting() + job.running();
}

[[noreturn]] void refuse_past_limit(const std::string& cause) {
  throw wire::RpcError(wire::Fault::forbidden, cause);
}

void check_rank(const model::Job& job, const queue::QueuedJob* before, const RoleCaps& caps,
                wire::Role role) {
  if (job.priority > caps.priority && (before == nullptr || job.priority > before->job().priority)) {
    refuse_past_limit(
        fmt::format("the job {} has the priority {}, but this site allows the role {} at most {}",
                    in_quotes(job.name), job.priority, name_of(role), caps.priority));
  }
  const auto is_guaranteed = [](const model::Job& each) {
    return each.service_class == model::ServiceClass::guaranteed;
  };
  if (is_guaranteed(job) && !caps.guaranteed && (before == nullptr || !is_guaranteed(before->job()))) {
    refuse_past_limit(
        fmt::format("the job {} is of the class guaranteed, which this site does not allow the role {}",
                    in_quotes(job.name), name_of(role)));
  }
}

/// Empty if nothing does.
std::string_view sign_of_a_slip(const model::Job& job, const model::Task& task, std::int64_t pool_cores) {
  if (!task.estimate_given) return "no estimate either";
  if (!task.sweep.empty() || task.execution != model::Execution{})
    return "yet has settings that only a command uses";
  const auto has_command = [](const model::Task& other) { return !other.command.empty(); };
  if (std::ranges::any_of(job.tasks, has_command)) return "yet other tasks of the job have one";
  const double cores = 1.0 * model::copy_count(task) * task.cores * task.nodes;
  const bool is_large = 2 * cores >= static_cast<double>(pool_cores) && cores > 1 &&
                        reserved_by(task) >= Seconds{300} * static_cast<double>(pool_cores);
  return is_large && pool_cores > 0 ? "can hold half of the pool or more" : "";
}

}  // namespace

std::vector<settings::Key> limit_keys(LimitSettings& target) {
  std::vector<settings::Key> keys{{.name = "limits.hide_gpus", .read = [&target](const std::string& text) {
                                     target.hide_gpus = settings::read_truth(text);
                                   }}};
  add_cap_keys(keys, "submitter", target.submitter);
  add_cap_keys(keys, "admin", target.admin);
  return keys;
}

void SubmissionLimits::configure(const LimitSettings& settings, std::vector<model::Quota> quotas) {
  settings_ = settings;
  quotas_ = std::move(quotas);
  if (std::ranges::none_of(quotas_, [](const model::Quota& quota) { return quota.queued.has_value(); }))
    quotas_.clear();
}

std::shared_ptr<void> SubmissionLimits::admit(const wire::Caller& caller, const std::vector<Addition>& added,
                                              const queue::Queue& queue) {
  const RoleCaps& caps = caller.role == wire::Role::admin ? settings_.admin : settings_.submitter;
  TotalsByUser more;
  for (const auto& [job, tasks] : added) {
    const queue::QueuedJob* const before = queue.find(job->id);
    check_rank(*job, before, caps, caller.role);
    Totals& totals = more[job->user];
    totals.tasks += tasks - (before != nullptr ? unfinished_tasks(*before) : 0);
    totals.reserved += reserved_by(*job) - (before != nullptr ? reserved_by(before->job()) : Seconds{0});
  }
  if (!caps.reserved_time && quotas_.empty()) return nullptr;
  TotalsByUser before = totals_so_far(queue, caps.reserved_time.has_value());
  for (const auto& [user, totals] : more) {
    const Seconds reserved = before[user].reserved + totals.reserved;
    if (!caps.reserved_time || totals.reserved <= Seconds{0} || reserved <= *caps.reserved_time) continue;
    refuse_past_limit(fmt::format(
        "tasks with no command would reserve {} of core time for {}, but this site allows the role {} {}; "
        "was a command forgotten?",
        format_duration(reserved), printable(user), name_of(caller.role),
        *caps.reserved_time > Seconds{0} ? format_duration(*caps.reserved_time) : "no reservations"));
  }
  check_queued(before, more);
  const auto claim = being_added_.insert(being_added_.end(), std::move(more));
  return {nullptr, [this, claim](void*) { being_added_.erase(claim); }};
}

void SubmissionLimits::check_change(const wire::Caller& caller, const model::Job& job,
                                    const queue::Queue& queue) {
  std::ignore = admit(caller, {{&job, unfinished_tasks(*queue.find(job.id))}}, queue);
}

SubmissionLimits::TotalsByUser SubmissionLimits::totals_so_far(const queue::Queue& queue,
                                                               bool with_reservations) const {
  TotalsByUser all;
  for (const auto& [id, job] : queue.jobs()) {
    Totals& totals = all[job.job().user];
    totals.tasks += unfinished_tasks(job);
    if (with_reservations) totals.reserved += reserved_by(job.job());
  }
  for (const TotalsByUser& request : being_added_) {
    for (const auto& [user, totals] : request)
      all[user] = {all[user].tasks + totals.tasks, all[user].reserved + totals.reserved};
  }
  return all;
}

void SubmissionLimits::check_queued(const TotalsByUser& before, const TotalsByUser& more) {
  std::vector<model::Quota> quotas = quotas_;
  for (const auto& [user, totals] : before) groups_.add_member(quotas, user);
  for (const auto& [user, totals] : more) {
    for (const model::Quota* const quota : quotas_of(quotas, user)) {
      const auto sum_in = [&, &holder = user](const TotalsByUser& all) {
        std::int64_t sum = 0;
        for (const auto& [other, theirs] : all) {
          if (other == holder || std::ranges::count(quota->members, other) > 0) sum += theirs.tasks;
        }
        return sum;
      };
      if (!quota->queued || totals.tasks <= 0 || sum_in(before) + sum_in(more) <= *quota->queued) continue;
      refuse_past_limit(fmt::format("{} allows {} in the queue, and this would add {} to the {} there",
                                    quota_name(*quota, user), counted(*quota->queued, "task"), sum_in(more),
                                    sum_in(before)));
    }
  }
}

std::optional<std::string> reservation_warning(const model::Job& job, std::int64_t pool_cores) {
  for (const model::Task& task : job.tasks) {
    if (reserved_by(task) == Seconds{0}) continue;
    const std::string_view sign = sign_of_a_slip(job, task, pool_cores);
    if (sign.empty()) continue;
    return fmt::format(
        "the task {} of the job {} has no command, and {}; it will run nothing, and only reserve {} of core "
        "time",
        in_quotes(task.name), in_quotes(job.name), sign, format_duration(reserved_by(task)));
  }
  return std::nullopt;
}

}  // namespace blomers::service
