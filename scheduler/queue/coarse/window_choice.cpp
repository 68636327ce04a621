#include "scheduler/queue/coarse/window_choice.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::queue {
namespace {

constexpr double fills = 2;
constexpr int least_share = 16;
/// Of tasks that fit nowhere. They are there for their reasons.
constexpr int most_unplaceable = 200;
/// Of all the jobs that are planned whole, since the planner is told of each.
constexpr int most_ended = 10'000;

/// Gives each who asks half of what is left.
int take_share(int& budget) {
  const int share = budget / 2;
  budget -= share;
  return std::max(share, least_share);
}

class WindowChooser {
 public:
  WindowChooser(const Queue& queue, TaskKinds& kinds, Timestamp origin, int size)
      : queue_(queue),
        kinds_(kinds),
        origin_(origin),
        ready_budget_(size),
        lookahead_left_(std::max(size / 2, static_cast<int>(std::min(kinds.power(), 1e6)))) {}

  void offer(const QueuedJob& job, const Slice& slice) {
    const TaskKind& kind = kinds_.of(job, slice.task);
    const Timestamp start = job.job().start.value_or(origin_);
    if (start > origin_) choice_.next_start = std::min(choice_.next_start, start);
    if (!kind.fits) {
      if (unplaceable_ < most_unplaceable) unplaceable_ += take(job, slice.task, 1, true);
    } else if (job.waits_left(slice.task) == 0 && !job.awaited().whole && start <= origin_) {
      offer_ready(job, slice, kind);
    } else if (lookahead_for(job) > 0 && has_predecessors(job, slice.task)) {
      look_ahead(job, slice.task, slice.copies);
    }
  }

  WindowChoice finish() && {
    for (const QueuedJob* job : queue_.running_jobs()) {
      Chosen& chosen = chosen_[job->id()];
      for (const std::string& copy : job->running_tasks()) {
        const int number = job->number_of(copy).value();
        const std::size_t position = job->definition().position_at(number);
        chosen.tasks[position].copies.push_back(number - job->definition().facts(position).first_number);
      }
    }
    int ended_left = most_ended;
    for (auto& [id, chosen] : chosen_) {
      const QueuedJob& job = *queue_.find_any(id);
      if (chosen.count == 0 && job.running() == 0 && queue_.find(id) != nullptr) continue;
      Window::Entry& entry = choice_.window.jobs[id] = {.yields = chosen.yields};
      for (auto& [position, task] : chosen.tasks) {
        std::ranges::sort(task.copies);
        if (!task.copies.empty()) entry.parts.push_back({position, std::move(task.copies)});
      }
      const int ended = job.task_count() - job.waiting() - job.running();
      entry.whole = chosen.count == job.waiting() && ended <= ended_left;
      if (entry.whole) ended_left -= ended;
    }
    return std::move(choice_);
  }

 private:
  struct ChosenTask {
    std::vector<int> copies;
    std::vector<int> pausing;  ///< passed over, since they wait before a retry
    int next = 0;              ///< the first that has not been looked at
  };

  struct Chosen {
    std::map<std::size_t, ChosenTask> tasks;
    int count = 0;
    int lookahead = 0;  ///< how many of them are not ready
    bool yields = false;
  };

  /// What the window has taken of one kind's slots, or of a limit.
  struct Fill {
    double taken = 0;
    int spare = -1;  ///< tasks that it may still have, however full it is; negative until it has its share
  };

  static int room_in(const Fill& fill, const Claim& claim) {
    return static_cast<int>(std::clamp(std::ceil((fills - fill.taken) / claim.part - 1e-9), 0.0, 1e9));
  }

  void offer_ready(const QueuedJob& job, const Slice& slice, const TaskKind& kind) {
    Fill& slots = fills_[kind.slots.row];
    if (slots.spare < 0) slots.spare = take_share(ready_budget_);
    const int room = std::max(room_in(slots, kind.slots), slots.spare);
    int allowed = slice.copies;
    const std::vector<Claim> limits = room > 0 ? kinds_.limits_of(job, slice.task) : std::vector<Claim>();
    for (const Claim& limit : limits) allowed = std::min(allowed, room_in(fills_[limit.row], limit));

    const int count = take(job, slice.task, std::min(allowed, room), false);
    slots.taken += count * kind.slots.part;
    slots.spare = std::max(0, slots.spare - count);
    for (const Claim& limit : limits) fills_[limit.row].taken += count * limit.part;
    if (count == slice.copies) return;
    if (count == room) {
      choice_.cut_rows.insert(kind.slots.row);
    } else {
      // Its limits or its pauses keep it back, so more of it must not crowd out others.
      look_ahead(job, slice.task, slice.copies - count);
    }
  }

  int lookahead_for(const QueuedJob& job) const {
    if (lookahead_left_ == 0) return 0;
    const auto chosen = chosen_.find(job.id());
    return std::max(0, (lookahead_left_ + 1 - (chosen != chosen_.end() ? chosen->second.lookahead : 0)) / 2);
  }

  void look_ahead(const QueuedJob& job, std::size_t position, int wanted) {
    const int count = take(job, position, std::min(wanted, lookahead_for(job)), true);
    if (count == 0) return;
    chosen_.at(job.id()).lookahead += count;
    lookahead_left_ -= count;
  }

  /// Whether all that the task waits for is in the window.
  bool has_predecessors(const QueuedJob& job, std::size_t position) const {
    const auto own = chosen_.find(job.id());
    const auto has_task = [&](const model::Dependency& dependency) {
      const std::size_t before = job.definition().position_of(dependency.task).value();
      if (job.copies_waiting(before) == 0) return true;
      if (own == chosen_.end()) return false;
      const auto task = own->second.tasks.find(before);
      return task != own->second.tasks.end() && std::ssize(task->second.copies) == job.copies_waiting(before);
    };
    const auto has_job = [&](const model::JobDependency& dependency) {
      const QueuedJob* const other = queue_.find(dependency.job);
      if (dependency.each || other == nullptr || other->waiting() == 0) return true;
      const auto chosen = chosen_.find(dependency.job);
      return chosen != chosen_.end() && chosen->second.count == other->waiting();
    };
    return std::ranges::all_of(job.job().tasks[position].after, has_task) &&
           (!job.awaited().whole || std::ranges::all_of(job.awaited().pending, has_job));
  }

  /// Gives how many it has found.
  int take(const QueuedJob& job, std::size_t position, int wanted, bool also_pausing) {
    if (wanted <= 0) return 0;
    const auto [entry, added] = chosen_.try_emplace(job.id());
    Chosen& chosen = entry->second;
    if (added) chosen.yields = !choice_.cut_rows.empty();
    ChosenTask& task = chosen.tasks[position];
    const JobDefinition::TaskFacts& facts = job.definition().facts(position);
    const bool needs_names = job.backing_off(origin_) || !job.held_tasks().empty();
    int count = 0;
    for (; task.next < facts.copies && count < wanted; ++task.next) {
      const int number = facts.first_number + task.next;
      if (job.state_at(number) != TaskState::waiting || job.awaits_by_copy(number)) continue;
      const std::string name = needs_names ? job.name_at(number) : "";
      if (needs_names && job.is_held(name)) continue;
      const Timestamp not_before = needs_names ? job.retry_state(name).not_before : origin_;
      if (not_before > origin_) {
        task.pausing.push_back(task.next);
        choice_.next_start = std::min(choice_.next_start, not_before);
        continue;
      }
      task.copies.push_back(task.next);
      ++count;
    }
    for (; also_pausing && count < wanted && !task.pausing.empty(); ++count) {
      task.copies.push_back(task.pausing.back());
      task.pausing.pop_back();
    }
    chosen.count += count;
    return count;
  }

  const Queue& queue_;
  TaskKinds& kinds_;
  Timestamp origin_;
  int ready_budget_;
  int lookahead_left_;
  int unplaceable_ = 0;
  std::unordered_map<std::size_t, Fill> fills_;  ///< by row
  std::map<JobId, Chosen> chosen_;
  WindowChoice choice_;
};

}  // namespace

WindowChoice choose_window(std::span<const QueuedJob* const> jobs, std::span<const Slice> order,
                           const Queue& queue, TaskKinds& kinds, Timestamp origin, int size) {
  WindowChooser chooser(queue, kinds, origin, size);
  for (const Slice& slice : order) chooser.offer(*jobs[slice.job], slice);
  return std::move(chooser).finish();
}

}  // namespace blomers::queue
