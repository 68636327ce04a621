#include "tests/planner/general/random_problem.hpp"

#include "core/random.hpp"

namespace blomers::test {
namespace {

using model::Index;
using model::Problem;

class ProblemMaker {
 public:
  ProblemMaker(std::uint64_t seed, const ProblemKind& kind) : random_(seed), kind_(kind) {}

  Problem make() {
    for (int node = 0; node < kind_.nodes; ++node) add_node();
    problem_.pool_capacity = {{0, {whole(1, 3)}}};
    problem_.site_count = 2;
    problem_.links = {{}, {1, 2}, {1, 2}, {}};
    for (int shape = 0; shape < 5; ++shape) add_shape();
    problem_.users = {{1, 0}, {whole(1, 3), whole(0, 50)}};
    for (int job = 0; job <= kind_.tasks / 4; ++job) add_job();
    for (int task = 0; task < kind_.tasks; ++task) add_task();
    for (Index task = 0; task < kind_.tasks && !kind_.enumerable; ++task) {
      if (random_.chance(0.05)) start(task);
    }
    return problem_;
  }

 private:
  double whole(int low, int high) { return random_.between(low, high); }
  double blur() { return kind_.enumerable ? 1 : 0.5 + random_.unit(); }

  void add_node() {
    const model::Amounts all{whole(2, 4), whole(4, 8), whole(0, 1)};
    model::Capacity capacity{{0, all}};
    if (random_.chance(0.3)) {
      capacity.push_back({whole(2, 10), {whole(0, 1), 4}});
      capacity.push_back({whole(11, 20), all});
      if (!kind_.enumerable && random_.chance(0.3)) capacity.push_back({whole(30, 60), {}});
    }
    problem_.nodes.push_back({capacity, whole(1, 2) * blur(), random_.below(2), whole(1, 2)});
  }

  void add_shape() {
    Problem::NodeSet set;
    const bool prefers = !kind_.enumerable && random_.chance(0.2);
    for (Index node = 0; node < kind_.nodes; ++node) {
      if (random_.chance(0.15)) continue;
      set.nodes.push_back(node);
      if (prefers) set.preference.push_back(random_.unit());
    }
    Problem::Shape shape{.node_set = static_cast<Index>(problem_.node_sets.size()),
                         .demand = {whole(1, 2), whole(0, 4) * blur(), random_.chance(0.15) ? 1.0 : 0.0}};
    if (random_.chance(0.25)) shape.pool_demand = {1};
    if (random_.chance(0.15)) shape.node_count = 2;
    if (random_.chance(0.2)) {
      shape.demand[0] = 1;
      shape.max_cores = kind_.enumerable ? 2 : 5;
      shape.serial = kind_.enumerable ? 0 : random_.unit();
    }
    problem_.node_sets.push_back(set);
    problem_.shapes.push_back(shape);
  }

  void add_job() {
    Problem::Job job{.release = random_.chance(0.3) ? whole(0, 10) : 0};
    if (!kind_.enumerable) {
      job.user = random_.below(2);
      job.priority = random_.between(-1, 1);
      if (random_.chance(0.4)) job.deadline = whole(0, 60);
      if (random_.chance(0.3)) job.promised_end = whole(0, 60);
    }
    problem_.jobs.push_back(job);
  }

  void add_task() {
    const auto index = static_cast<Index>(problem_.tasks.size());
    Problem::Task task{.job = random_.below(static_cast<Index>(problem_.jobs.size())),
                       .shape = random_.below(5),
                       .estimate = !kind_.enumerable && random_.chance(0.03) ? 0 : 4 * whole(1, 3) * blur()};
    if (random_.chance(0.1)) {
      task.durations = static_cast<Index>(problem_.durations.size());
      for (int node = 0; node < kind_.nodes; ++node) problem_.durations.push_back(2 * whole(1, 5));
    }
    if (!problem_.gates.empty() && random_.chance(0.15)) {
      task.after.push_back(random_.below(static_cast<Index>(problem_.gates.size())));
    }
    if (index > 0 && random_.chance(0.35)) {
      Problem::Gate gate{{random_.below(index)}};
      if (gate.tasks[0] > 0 && random_.chance(0.5)) gate.tasks.push_back(random_.below(gate.tasks[0]));
      if (random_.chance(0.5)) gate.bytes.assign(gate.tasks.size(), 2 * whole(0, 2));
      task.after.push_back(static_cast<Index>(problem_.gates.size()));
      problem_.gates.push_back(gate);
    }
    problem_.tasks.push_back(task);
  }

  void start(Index task) {
    if (problem_.shape_of(task).node_count > 1) return;
    problem_.running.push_back(
        {task, {random_.below(kind_.nodes)}, -10, whole(-2, 12), problem_.shape_of(task).demand[0]});
  }

  Random random_;
  ProblemKind kind_;
  Problem problem_;
};

}  // namespace

model::Problem random_problem(std::uint64_t seed, const ProblemKind& kind) {
  return ProblemMaker(seed, kind).make();
}

}  // namespace blomers::test
