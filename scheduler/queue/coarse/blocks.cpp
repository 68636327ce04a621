#include "scheduler/queue/coarse/blocks.hpp"

#include <algorithm>
#include <map>

namespace blomers::queue {
namespace {

constexpr std::size_t most_blocks = 400;

/// Each task's bookings as one. Only those of a task that took turns with others lie apart.
std::vector<Booking> joined_by_task(const std::vector<Booking>& bookings) {
  std::vector<Booking> joined;
  joined.reserve(bookings.size());
  std::map<std::pair<JobId, std::size_t>, std::size_t> places;
  for (const Booking& booking : bookings) {
    const std::size_t place =
        booking.job->copies_waiting(booking.task) == booking.copies
            ? joined.size()
            : places.try_emplace({booking.job->id(), booking.task}, joined.size()).first->second;
    if (place == joined.size()) {
      joined.push_back(booking);
      continue;
    }
    Booking& whole = joined[place];
    whole.copies += booking.copies;
    whole.end = std::max(whole.end, booking.end);
    whole.core_time += booking.core_time;
  }
  return joined;
}

/// The block that is still growing on one set of nodes. Its `cores` hold core time until the end.
struct OpenBlock {
  std::size_t number = 0;  ///< of the set, in the plan
  std::optional<std::size_t> block;
  const QueuedJob* last_job = nullptr;
};

}  // namespace

void add_blocks(const std::vector<Booking>& bookings, const TaskKinds& kinds, model::PlanRecord& plan) {
  const std::vector<Booking> tasks = joined_by_task(bookings);
  double total = 0;
  for (const Booking& task : tasks) total += task.core_time;
  const double least = tasks.size() > most_blocks ? 2 * total / most_blocks : 0;

  std::map<std::size_t, OpenBlock> open;
  for (const Booking& task : tasks) {
    const auto [entry, added] = open.try_emplace(task.node_set, OpenBlock{plan.node_sets.size()});
    OpenBlock& own = entry->second;
    if (added) {
      std::vector<std::string>& names = plan.node_sets.emplace_back();
      for (const model::Index node : kinds.node_sets()[task.node_set])
        names.push_back(kinds.pool().nodes[node].name);
    }
    if (own.block && plan.blocks[*own.block].cores + task.core_time <= least) {
      model::PlannedBlock& block = plan.blocks[*own.block];
      block.task.clear();
      block.jobs += task.job != own.last_job ? 1 : 0;
      block.tasks += task.copies;
      block.start = std::min(block.start, task.start);
      block.end = std::max(block.end, task.end);
      block.cores += task.core_time;
    } else {
      own.block = plan.blocks.size();
      plan.blocks.push_back({task.job->job().name, task.job->job().tasks[task.task].name, task.job->id(), 1,
                             task.copies, task.start, task.end, task.core_time, own.number});
    }
    own.last_job = task.job;
  }
  for (model::PlannedBlock& block : plan.blocks) block.cores /= std::max(block.end - block.start, 1e-6);
}

}  // namespace blomers::queue
