#include "planner/bound/windows.hpp"

#include <algorithm>
#include <ranges>

#include "planner/search/builder/precedence.hpp"

namespace blomers::planner {
namespace {

using model::Problem;

/// For each shape, a speed that none of its nodes exceeds.
std::vector<double> top_speeds(const Problem& problem, const Peaks& peaks) {
  constexpr std::ptrdiff_t most_nodes_tried = 256;
  const auto speed = [&](Index node) { return problem.nodes[node].speed; };
  std::vector<std::vector<Index>> fastest_first;
  for (const Problem::NodeSet& set : problem.node_sets) {
    std::ranges::sort(fastest_first.emplace_back(set.nodes), std::greater<>(), speed);
  }
  std::vector<double> speeds;
  for (const Problem::Shape& shape : problem.shapes) {
    const std::vector<Index>& nodes = fastest_first[shape.node_set];
    if (nodes.empty()) {
      speeds.push_back(1);
      continue;
    }
    int missing = shape.node_count;
    const auto last = nodes.begin() + std::min(std::ssize(nodes) - 1, most_nodes_tried);
    speeds.push_back(speed(*std::find_if(
        nodes.begin(), last, [&](Index node) { return peaks.admit(shape, node) && --missing == 0; })));
  }
  return speeds;
}

TaskWindow window_from(Time head, const Problem& problem, Index task, const Peaks& peaks,
                       const std::vector<double>& speeds) {
  const Problem::Task& entry = problem.tasks[task];
  const Problem::Shape& shape = problem.shape_of(task);
  TaskWindow window{.task = task,
                    .head = head,
                    .shortest = entry.estimate / speeds[entry.shape],
                    .estimate = entry.estimate};
  if (entry.durations != model::none) {
    window.shortest = window.estimate = model::never;
    const Time* time = problem.durations.data() + entry.durations;
    for (const Index node : problem.node_set_of(task).nodes) {
      if (peaks.admit(shape, node)) window.shortest = std::min(window.shortest, *time);
      window.estimate = std::min(window.estimate, *time++ * problem.nodes[node].speed);
    }
  }
  window.shortest *= best_scaling(shape);
  return window;
}

}  // namespace

double best_scaling(const Problem::Shape& shape) {
  return model::core_scaling(shape, shape.max_cores);
}

std::vector<TaskWindow> find_windows(const Problem& problem, const model::Plan& plan, const Peaks& peaks) {
  const Precedence precedence(problem);
  const std::vector<double> speeds = top_speeds(problem, peaks);
  std::vector<TaskWindow> windows;
  precedence.pass_forward(problem, [&](Index task, Time head) -> Time {
    if (!plan.placements[task].placed()) return 0;
    windows.push_back(window_from(head, problem, task, peaks, speeds));
    return head + windows.back().shortest;
  });
  std::vector<Time> gate_tails(problem.gates.size());
  for (TaskWindow& window : std::views::reverse(windows)) {
    for (const auto& feed : precedence.feeds(window.task))
      window.tail = std::max(window.tail, gate_tails[feed.gate]);
    for (const Index gate : problem.tasks[window.task].after)
      gate_tails[gate] = std::max(gate_tails[gate], window.shortest + window.tail);
  }
  std::ranges::stable_sort(windows, {},
                           [](const TaskWindow& window) { return std::pair(window.head, window.task); });
  return windows;
}

}  // namespace blomers::planner
