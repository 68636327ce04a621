#include "scheduler/execution/held_resources.hpp"

#include "planner/model/gpus.hpp"

namespace blomers::service {
namespace {

void add_held(const queue::QueuedJob& job, nodes::HeldByNode& held) {
  for (const auto& [node, demand] : job.holdings().by_node) {
    model::Sizes& sizes = held[node].sizes;
    sizes = {sizes.cores + demand.sizes.cores, sizes.memory + demand.sizes.memory,
             sizes.disk + demand.sizes.disk};
  }
  for (const std::string& copy : job.running_tasks()) {
    if (job.released_tasks().contains(copy)) continue;
    const queue::Run& run = job.runs().at(copy);
    for (std::size_t at = 0; at < run.nodes.size(); ++at) {
      nodes::Held& on_node = held[run.nodes[at]];
      ++on_node.tasks;
      if (at < run.gpus.size()) {
        on_node.gpu_ids.insert(run.gpus[at].begin(), run.gpus[at].end());
      } else {
        on_node.unnamed_gpus += model::gpu_count(*job.task(copy));
      }
    }
  }
}

}  // namespace

void share_holdings(nodes::LivePool& pool, const queue::Queue& queue, Attempts& attempts,
                    const Clock& clock) {
  pool.registry().ask_own_gpus_of(
      [&](const std::string& node) { return attempts.own_use().gpus_on(node, clock.monotonic()); });
  pool.ask_holdings_of([&queue] {
    nodes::HeldByNode held;
    for (const queue::QueuedJob* job : queue.running_jobs()) add_held(*job, held);
    return held;
  });
}

}  // namespace blomers::service
