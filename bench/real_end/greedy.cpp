#include "bench/real_end/greedy.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace blomers::real_end {

std::vector<std::size_t> preferred_nodes(const Workload& workload) {
  std::vector<std::size_t> nodes(workload.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  if (workload.speeds_given)
    std::ranges::stable_sort(nodes, std::greater{},
                             [&](std::size_t node) { return workload.nodes[node].speed; });
  return nodes;
}

Greedy::Greedy(const Workload& workload)
    : workload_(workload),
      nodes_(preferred_nodes(workload)),
      held_(workload.nodes.size()),
      states_(workload.steps.size(), State::waiting) {}

std::vector<Greedy::Start> Greedy::start(Seconds now) {
  std::vector<Start> starts;
  for (std::size_t index = 0; index < states_.size(); ++index) {
    const Step& step = workload_.steps[index];
    if (states_[index] != State::waiting || workload_.jobs[step.job].arrival > now ||
        std::ranges::any_of(step.after, [&](std::size_t before) { return states_[before] != State::ended; }))
      continue;
    const auto node = std::ranges::find_if(
        nodes_, [&](std::size_t each) { return held_[each] + step.cores <= workload_.nodes[each].cores; });
    if (node == nodes_.end()) continue;
    held_[*node] += step.cores;
    states_[index] = State::running;
    starts.push_back({index, *node, run_time(step, workload_.nodes[*node], held_[*node])});
  }
  return starts;
}

void Greedy::end(const Start& started) {
  held_[started.node] -= workload_.steps[started.step].cores;
  states_[started.step] = State::ended;
  ++ended_;
}

Seconds greedy_makespan(const Workload& workload) {
  Greedy greedy(workload);
  std::multimap<Seconds, std::optional<Greedy::Start>> events;
  for (const Job& job : workload.jobs) events.emplace(job.arrival, std::nullopt);
  Seconds now{0};
  while (!events.empty()) {
    const auto event = events.extract(events.begin());
    now = event.key();
    if (const std::optional<Greedy::Start>& ended = event.mapped()) greedy.end(*ended);
    for (const Greedy::Start& start : greedy.start(now)) events.emplace(now + start.takes, start);
  }
  return now;
}

}  // namespace blomers::real_end
