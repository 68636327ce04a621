#include "planner/bound/windows.hpp"

#include <algorithm>
#include <ranges>

namespace blomers::planner {
namespace {

using model::Index;
using model::Problem;
using model::Time;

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

TaskWindow isolated_window(const Problem& problem, Index task, const Peaks& peaks,
                           const std::vector<double>& speeds) {
  const Problem::Task& entry = problem.tasks[task];
  const Problem::Shape& shape = problem.shape_of(task);
  TaskWindow window{.task = task,
                    .head = std::max(problem.jobs[entry.job].release, 0.0),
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

/// Tasks and gates as one graph, in which gate g is vertex `tasks` + g and takes no time.
struct PrecedenceGraph {
  std::vector<Index> first;
  std::vector<Index> successors;
  std::vector<Index> waits_for;

  PrecedenceGraph(const Problem& problem, const std::vector<bool>& open)
      : first(problem.tasks.size() + problem.gates.size() + 1, 0), waits_for(first.size() - 1, 0) {
    const auto each_arc = [&](auto visit) {
      const auto tasks = static_cast<Index>(problem.tasks.size());
      for (Index gate = 0; gate < std::ssize(problem.gates); ++gate) {
        for (const Index task : problem.gates[gate].tasks) visit(task, tasks + gate);
      }
      for (Index task = 0; task < tasks; ++task) {
        if (!open[task]) continue;
        for (const Index gate : problem.tasks[task].after) visit(tasks + gate, task);
      }
    };
    each_arc([&](Index from, Index to) { ++first[from], ++waits_for[to]; });
    for (std::size_t vertex = 1; vertex < first.size(); ++vertex) first[vertex] += first[vertex - 1];
    successors.resize(first.back());
    each_arc([&](Index from, Index to) { successors[--first[from]] = to; });
  }

  auto after(Index vertex) const {
    return std::ranges::subrange(successors.begin() + first[vertex], successors.begin() + first[vertex + 1]);
  }
};

void propagate(PrecedenceGraph graph, std::vector<TaskWindow>& windows) {
  std::vector<Index> order;
  for (Index vertex = 0; vertex < std::ssize(windows); ++vertex) {
    if (graph.waits_for[vertex] == 0) order.push_back(vertex);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Time end = windows[order[i]].head + windows[order[i]].shortest;
    for (const Index next : graph.after(order[i])) {
      windows[next].head = std::max(windows[next].head, end);
      if (--graph.waits_for[next] == 0) order.push_back(next);
    }
  }
  for (std::size_t i = order.size(); i-- > 0;) {
    Time& tail = windows[order[i]].tail;
    for (const Index next : graph.after(order[i]))
      tail = std::max(tail, windows[next].shortest + windows[next].tail);
  }
}

}  // namespace

double best_scaling(const Problem::Shape& shape) {
  return model::core_scaling(shape, shape.max_cores);
}

std::vector<TaskWindow> find_windows(const Problem& problem, const model::Plan& plan, const Peaks& peaks) {
  const auto tasks = static_cast<Index>(problem.tasks.size());
  std::vector<TaskWindow> windows(problem.tasks.size() + problem.gates.size());
  std::vector<bool> open(tasks);
  for (Index task = 0; task < tasks; ++task) open[task] = plan.placements[task].placed();
  for (const Problem::Running& running : problem.running) {
    open[running.task] = false;
    windows[running.task].head = running.end;
  }
  const std::vector<double> speeds = top_speeds(problem, peaks);
  for (Index task = 0; task < tasks; ++task) {
    if (open[task]) windows[task] = isolated_window(problem, task, peaks, speeds);
  }
  propagate(PrecedenceGraph(problem, open), windows);

  std::vector<TaskWindow> result;
  for (Index task = 0; task < tasks; ++task) {
    if (open[task]) result.push_back(windows[task]);
  }
  std::ranges::stable_sort(result, {}, &TaskWindow::head);
  return result;
}

}  // namespace blomers::planner
