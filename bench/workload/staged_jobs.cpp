#include "bench/workload/staged_jobs.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace blomers::bench {
namespace {

using model::Index;
using model::Problem;

constexpr double gibibyte = 1 << 30;
constexpr int programs = 3;

struct Machine {
  double cores;
  double memory;
  double speed;
};

/// The first is the largest, and has every program, so that each task fits somewhere.
constexpr std::array<Machine, 6> machines{
    {{32, 128, 2.5}, {4, 8, 1}, {16, 32, 2}, {8, 64, 1}, {8, 16, 1.25}, {4, 16, 0.5}}};

template <class Value, std::size_t size>
Value one_of(const std::array<Value, size>& values, Random& random) {
  return values[random.below(size)];
}

Index shape_for(Problem& problem, const Problem::Shape& shape) {
  const auto found = std::ranges::find_if(problem.shapes, [&](const Problem::Shape& other) {
    return other.node_set == shape.node_set && other.demand == shape.demand;
  });
  if (found != problem.shapes.end()) return static_cast<Index>(found - problem.shapes.begin());
  problem.shapes.push_back(shape);
  return static_cast<Index>(problem.shapes.size() - 1);
}

/// Up to three tasks of the stage from `first` to `end`.
Index gate_on(Problem& problem, Index first, Index end, Random& random) {
  std::vector<Index> tasks;
  for (int count = random.between(1, 3); count > 0; --count) {
    const Index task = random.between(first, end - 1);
    if (std::ranges::count(tasks, task) == 0) tasks.push_back(task);
  }
  problem.gates.push_back({tasks});
  return static_cast<Index>(problem.gates.size() - 1);
}

}  // namespace

void add_staged_job(Problem& problem, bool irregular, Random& random) {
  const auto job = static_cast<Index>(problem.jobs.size());
  problem.jobs.emplace_back();
  const Index node_set = random.below(programs + 1);
  Index earlier_stage = model::none;
  for (int stages = random.between(1, 4); stages > 0; --stages) {
    const double cores = irregular ? one_of(std::array{1, 1, 2, 3, 4, 6, 8}, random)
                                   : one_of(std::array{1, 1, 2, 4, 8}, random);
    const double memory = one_of(std::array{1, 2, 4, 8, 24}, random) * gibibyte;
    const Index shape = shape_for(problem, {.node_set = node_set, .demand = {cores, memory}});
    const double typical = 15 * std::pow(14, (random.unit() + random.unit()) / 2);
    const auto stage = static_cast<Index>(problem.tasks.size());
    for (int count = one_of(std::array{1, 1, 4, 8, 20}, random); count > 0; --count) {
      const double estimate = typical * (0.6 + 0.8 * random.unit());
      Problem::Task task{job, shape, irregular ? estimate : 10 * std::round(estimate / 10)};
      if (earlier_stage != model::none) task.after = {gate_on(problem, earlier_stage, stage, random)};
      problem.tasks.push_back(std::move(task));
    }
    earlier_stage = stage;
  }
}

Problem staged_jobs(const Workload& workload) {
  Random random(workload.seed);
  Problem problem;
  problem.node_sets.resize(programs + 1);
  for (Index node = 0; node < workload.nodes; ++node) {
    const Machine& machine = machines[node % machines.size()];
    problem.nodes.push_back({.capacity = {{0, {machine.cores, machine.memory * gibibyte}}},
                             .speed = machine.speed * (workload.irregular ? 0.8 + 0.4 * random.unit() : 1)});
    for (int set = 0; set <= programs; ++set) {
      if (set == 0 || node == 0 || random.chance(0.7)) problem.node_sets[set].nodes.push_back(node);
    }
  }
  while (std::ssize(problem.tasks) < workload.tasks) add_staged_job(problem, workload.irregular, random);
  return problem;
}

}  // namespace blomers::bench
