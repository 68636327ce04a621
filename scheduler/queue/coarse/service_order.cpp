#include "scheduler/queue/coarse/service_order.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <queue>
#include <ranges>
#include <tuple>

namespace blomers::queue {
namespace {

/// Where others compete, a slice is this part of all that its user has had so far.
constexpr double slice_growth = 1.0 / 32;
/// A job is moved ahead once it would need more than this part of the time until its deadline.
constexpr double deadline_margin = 0.8;

class ServiceOrder {
 public:
  ServiceOrder(std::span<const QueuedJob* const> jobs, const Queue& queue, const TaskKinds& kinds,
               const RoughTimes& times, const Rules& rules, Timestamp origin)
      : jobs_(jobs), kinds_(kinds), times_(times), origin_(origin), entries_(jobs.size()) {
    const bool shortest_first =
        rules.policy == model::Policy::shortest_wait || rules.policy == model::Policy::least_slowdown;
    const std::map<std::string, Seconds> usage = queue.usage(origin);
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      const model::Job& defined = jobs[job]->job();
      const auto [entry, added] = users_.try_emplace(defined.user);
      if (const auto used = added ? usage.find(defined.user) : usage.end(); used != usage.end())
        entry->second.used = used->second.count();
      if (const auto share = rules.shares.find(defined.user); share != rules.shares.end())
        entry->second.share = std::max(share->second, 1e-6);
      entries_[job].user = &entry->second;
      entries_[job].key = {jobs[job]->lacks_dispatcher(), -model::rank_of(defined),
                           shortest_first ? size_of(job).work : 0, job};
      note_dependencies(job, queue);
    }
    list_deadlines();
  }

  std::vector<Slice> slices() && {
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      if (entries_[job].waits == 0) release(job);
    }
    while (const std::optional<std::size_t> next = next_by_rank()) {
      const Slice slice = next_slice(*next);
      const std::optional<std::size_t> urgent =
          pressed_by_deadline(slice.copies * work_of(slice.job, slice.task));
      serve(urgent ? next_slice(*urgent) : slice);
    }
    return std::move(slices_);
  }

 private:
  /// Whether it lacks a dispatcher, its negated rank, its work if that matters, and its place.
  using Key = std::tuple<bool, int, double, std::size_t>;

  struct User {
    double share = 1;
    double used = 0;   ///< before the origin
    double given = 0;  ///< since
    std::priority_queue<Key, std::vector<Key>, std::greater<>> ready;
  };

  struct Entry {
    User* user = nullptr;
    Key key;
    int waits = 0;           ///< for other jobs
    std::size_t step = 0;    ///< in the order of its tasks
    int served = 0;          ///< copies of the task at that step
    bool is_served = false;  ///< all that can be
  };

  struct Size {
    double work = 0;     ///< core-seconds at speed 1
    double span = 0;     ///< seconds, with the pool to itself
    double longest = 0;  ///< of one copy
  };

  struct Deadline {
    double time = 0;
    std::size_t job = 0;
    Size size;
    double latest_start = 0;  ///< that lets this and each later one be kept
  };

  double work_of(std::size_t job, std::size_t task) const {
    const TaskKind& kind = kinds_.of(*jobs_[job], task);
    return kind.fits ? times_.of(*jobs_[job], task).mean.count() * kind.cores : 0;
  }

  Size size_of(std::size_t job) const {
    Size size;
    const QueuedJob& queued = *jobs_[job];
    for (std::size_t task = 0; task < queued.job().tasks.size(); ++task) {
      const int copies = queued.copies_waiting(task);
      if (copies == 0) continue;
      const TaskKind& kind = kinds_.of(queued, task);
      const double work = work_of(job, task);
      const double time = work / kind.cores / kind.speed;
      size = {size.work + copies * work, size.span + copies * time * kind.slots.part,
              std::max(size.longest, time)};
    }
    return size;
  }

  /// A job that waits only copy by copy is served in its own turn.
  void note_dependencies(std::size_t job, const Queue& queue) {
    const QueuedJob& queued = *jobs_[job];
    if (!queued.awaited().whole) return;
    int& waits = entries_[job].waits;
    for (const model::JobDependency& dependency : queued.awaited().pending) {
      if (dependency.each || queue.stopping().contains(dependency.job)) continue;
      ++waits;
      if (const auto other = place_of(jobs_, dependency.job)) dependents_[*other].push_back(job);
    }
    if (queued.job().after_any) waits = std::min(waits, 1);
  }

  /// Earliest deadline first, of the jobs that an empty pool could end in time.
  void list_deadlines() {
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      const QueuedJob& queued = *jobs_[job];
      if (!queued.job().deadline || queued.held() || queued.lacks_dispatcher()) continue;
      const Size size = size_of(job);
      const double time = (*queued.job().deadline - origin_).count();
      if (std::max(size.span, size.longest) <= time) deadlines_.push_back({time, job, size});
    }
    std::ranges::stable_sort(deadlines_, {}, &Deadline::time);
    double latest = model::never;
    for (Deadline& due : std::views::reverse(deadlines_)) {
      latest = due.latest_start =
          std::min(latest, deadline_margin * due.time - due.size.longest) - due.size.span;
    }
  }

  /// Passes over the tasks that have nothing to serve. False if none is left.
  bool advance(std::size_t job) {
    Entry& entry = entries_[job];
    const QueuedJob& queued = *jobs_[job];
    const std::vector<std::size_t>& order = queued.definition().order();
    const auto held = held_.find(job);
    for (; entry.step < order.size(); ++entry.step) {
      const bool is_held = held != held_.end() && held->second.contains(order[entry.step]);
      if (!is_held && entry.served < queued.copies_waiting(order[entry.step])) return true;
      entry.served = 0;
    }
    entry.is_served = true;
    return false;
  }

  void note_holds(std::size_t job) {
    const QueuedJob& queued = *jobs_[job];
    std::vector<std::size_t> positions;
    for (const std::string& name : queued.effective_holds())
      positions.push_back(*queued.definition().position_of(name));
    if (positions.empty()) return;
    std::set<std::size_t>& held = held_[job] = queued.descendants(positions);
    for (const std::size_t position : positions) {
      if (queued.is_held(queued.job().tasks[position].name)) held.insert(position);
    }
  }

  /// The job waits for no other any more.
  void release(std::size_t first) {
    for (std::vector<std::size_t> free{first}; !free.empty();) {
      const std::size_t job = free.back();
      free.pop_back();
      if (jobs_[job]->held() && jobs_[job]->waiting() > 0) continue;
      entries_[job].waits = -1;
      note_holds(job);
      if (advance(job)) {
        entries_[job].user->ready.push(entries_[job].key);
      } else {
        std::ranges::copy(freed_by(job), std::back_inserter(free));
      }
    }
  }

  std::vector<std::size_t> freed_by(std::size_t job) {
    std::vector<std::size_t> freed;
    const auto dependents = dependents_.find(job);
    if (dependents == dependents_.end() || held_.contains(job)) return freed;
    for (const std::size_t dependent : dependents->second) {
      --entries_[dependent].waits;
      if (entries_[dependent].waits == 0) freed.push_back(dependent);
    }
    return freed;
  }

  std::optional<std::size_t> next_by_rank() {
    std::optional<Key> best;
    for (auto& [name, user] : users_) {
      while (!user.ready.empty() && entries_[std::get<3>(user.ready.top())].is_served) user.ready.pop();
      if (user.ready.empty()) continue;
      Key key = user.ready.top();
      std::get<2>(key) = (user.used + user.given) / user.share;
      best = std::min(key, best.value_or(key));
    }
    return best ? std::optional(std::get<3>(*best)) : std::nullopt;
  }

  /// The job that must go first, since it could not wait for this much more work.
  std::optional<std::size_t> pressed_by_deadline(double more) {
    for (; next_deadline_ < deadlines_.size(); ++next_deadline_) {
      const Deadline& deadline = deadlines_[next_deadline_];
      if (entries_[deadline.job].is_served) continue;
      if (served_work_ + more <= deadline.latest_start * kinds_.power()) break;
      if (entries_[deadline.job].waits < 0) return deadline.job;
    }
    return std::nullopt;
  }

  Slice next_slice(std::size_t job) const {
    const Entry& entry = entries_[job];
    const std::size_t task = jobs_[job]->definition().order()[entry.step];
    const int left = jobs_[job]->copies_waiting(task) - entry.served;
    if (left == 1 || (users_.size() == 1 && deadlines_.empty())) return {job, task, left};
    const double work = work_of(job, task);
    const double copies = work > 0 ? std::ceil(entry.user->given * slice_growth / work) : left;
    return {job, task, static_cast<int>(std::clamp<double>(copies, 1, left))};
  }

  void serve(const Slice& slice) {
    slices_.push_back(slice);
    const double work = slice.copies * work_of(slice.job, slice.task);
    served_work_ += work;
    entries_[slice.job].user->given += work;
    entries_[slice.job].served += slice.copies;
    if (advance(slice.job)) return;
    for (const std::size_t freed : freed_by(slice.job)) release(freed);
  }

  std::span<const QueuedJob* const> jobs_;
  const TaskKinds& kinds_;
  const RoughTimes& times_;
  Timestamp origin_;
  std::vector<Entry> entries_;  ///< by job; `waits` is negative once it has been released
  std::map<std::string_view, User> users_;
  std::unordered_map<std::size_t, std::vector<std::size_t>> dependents_;
  std::unordered_map<std::size_t, std::set<std::size_t>>
      held_;  ///< by job: the tasks that its holds keep back
  std::vector<Deadline> deadlines_;
  std::size_t next_deadline_ = 0;
  double served_work_ = 0;
  std::vector<Slice> slices_;
};

}  // namespace

std::vector<Slice> service_order(std::span<const QueuedJob* const> jobs, const Queue& queue,
                                 const TaskKinds& kinds, const RoughTimes& times, const Rules& rules,
                                 Timestamp origin) {
  return ServiceOrder(jobs, queue, kinds, times, rules, origin).slices();
}

std::optional<std::size_t> place_of(std::span<const QueuedJob* const> jobs, JobId id) {
  const auto found = std::ranges::lower_bound(jobs, id, {}, &QueuedJob::id);
  if (found == jobs.end() || (*found)->id() != id) return std::nullopt;
  return static_cast<std::size_t>(found - jobs.begin());
}

}  // namespace blomers::queue
