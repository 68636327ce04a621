// Checks the nodes' and the pool's capacity by sweeping over starts, ends and steps in order of time.
#include <algorithm>

#include "planner/verifier/faults.hpp"

namespace blomers::verifier {
namespace {

using model::Amounts;
using model::Capacity;

double amount_at(const Amounts& amounts, std::size_t resource) {
  return resource < amounts.size() ? amounts[resource] : 0;
}

bool exceeds(double used, double offered) {
  return used > offered + 1e-9 + 1e-12 * offered;
}

bool fits_in(const Amounts& demand, const Amounts& offer) {
  for (std::size_t resource = 0; resource < demand.size(); ++resource) {
    if (exceeds(demand[resource], amount_at(offer, resource))) return false;
  }
  return true;
}

/// One resource of a node or of the pool, over time.
class Sweep {
 public:
  Sweep(const Capacity& capacity, std::size_t resource) {
    for (const model::CapacityStep& step : capacity) {
      const double offer = amount_at(step.amounts, resource);
      events_.push_back({step.from, Change::step, offer});
      most_ = std::max(most_, offer);
    }
  }

  void hold(model::Index task, const model::Placement& place, double amount, bool started) {
    if (amount <= 0) return;
    const model::Time from = place.start + tolerance(place.start);
    const model::Time to = place.end - tolerance(place.end);
    // Even a task that takes no time needs a node that is large enough.
    if (!started && exceeds(amount, most_)) shortage_ = {task, place.start, amount, most_};
    if (to <= from) return;
    events_.push_back({from, Change::start, amount, started ? model::none : task});
    events_.push_back({to, Change::end, amount, started ? model::none : task});
  }

  struct Shortage {
    model::Index task = model::none;
    model::Time time = 0;
    double used = 0;
    double offered = 0;
  };

  /// Work that has started may overload a node, but nothing may be added to it meanwhile.
  Shortage first_shortage() && {
    if (shortage_.task != model::none) return shortage_;
    std::ranges::sort(events_, {}, [](const Event& event) { return std::pair(event.time, event.change); });
    Shortage now;
    int planned = 0;
    for (const Event& event : events_) {
      now.time = event.time;
      if (event.change == Change::step) {
        now.offered = event.amount;
      } else {
        const int sign = event.change == Change::start ? 1 : -1;
        now.used += sign * event.amount;
        if (event.task != model::none) planned += sign;
        if (event.task != model::none && sign > 0) now.task = event.task;
      }
      if (event.change != Change::end && planned > 0 && exceeds(now.used, now.offered)) return now;
    }
    return {};
  }

 private:
  enum class Change { end, step, start };
  struct Event {
    model::Time time;
    Change change;
    double amount;
    model::Index task = model::none;  ///< none for one that has started
  };

  std::vector<Event> events_;
  double most_ = 0;
  Shortage shortage_;
};

/// Checks a node, or the pool if `node` is none, against the `tasks` that are placed there.
void check_resources(const Subject& subject, model::Index node, const std::vector<model::Index>& tasks,
                     Faults& faults) {
  const model::Problem& problem = subject.problem;
  const bool on_node = node != model::none;
  const auto demand_of = [&](model::Index task) -> const Amounts& {
    return on_node ? problem.shape_of(task).demand : problem.shape_of(task).pool_demand;
  };
  std::size_t resources = 0;
  for (const model::Index task : tasks) resources = std::max(resources, demand_of(task).size());
  for (std::size_t resource = 0; resource < resources; ++resource) {
    Sweep sweep(on_node ? problem.nodes[node].capacity : problem.pool_capacity, resource);
    for (const model::Index task : tasks) {
      const model::Placement& place = subject.plan.placements[task];
      const double amount = on_node && resource == 0 ? place.cores : amount_at(demand_of(task), resource);
      sweep.hold(task, place, amount, subject.started[task]);
    }
    const Sweep::Shortage shortage = std::move(sweep).first_shortage();
    if (shortage.task == model::none) continue;
    faults.add(on_node ? Fault::Kind::capacity : Fault::Kind::pool_capacity, shortage.task,
               "overloads {} at {:.6g}: {} of resource {} in use, {} on offer",
               on_node ? fmt::format("node {}", node) : "the pool", shortage.time, shortage.used, resource,
               shortage.offered);
  }
}

}  // namespace

bool has_lasting_room(const model::Problem& problem, const model::Problem::Shape& shape) {
  const auto lasts = [](const Amounts& demand, const Capacity& capacity) {
    return capacity.empty() ? fits_in(demand, {}) : fits_in(demand, capacity.back().amounts);
  };
  return lasts(shape.pool_demand, problem.pool_capacity) &&
         std::ranges::count_if(problem.node_sets[shape.node_set].nodes, [&](model::Index node) {
           return lasts(shape.demand, problem.nodes[node].capacity);
         }) >= shape.node_count;
}

void check_capacity(const Subject& subject, Faults& faults) {
  std::vector<std::vector<model::Index>> tasks_by_node(subject.problem.nodes.size());
  std::vector<model::Index> placed;
  for (model::Index task = 0; task < std::ssize(subject.problem.tasks); ++task) {
    if (subject.plan.placements[task].placed()) placed.push_back(task);
    for (const model::Index node : subject.plan.nodes_of(subject.problem, task))
      tasks_by_node[node].push_back(task);
  }
  for (model::Index node = 0; node < std::ssize(tasks_by_node); ++node)
    check_resources(subject, node, tasks_by_node[node], faults);
  check_resources(subject, model::none, placed, faults);
}

}  // namespace blomers::verifier
