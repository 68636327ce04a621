#include "planner/search/general/variation.hpp"

#include <algorithm>
#include <cmath>

#include "planner/search/general/seeds.hpp"

namespace blomers::planner {
namespace {

class Mutation {
 public:
  Mutation(PriorityList& list, const model::Plan& plan, const Instance& instance, Random& random)
      : list_(list), plan_(plan), instance_(instance), problem_(instance.problem()), random_(random) {}

  void apply() {
    const Index task = any_task();
    const double draw = random_.unit();
    if (!list_.opening_costs.empty() && random_.chance(0.3)) return swap_open_nodes(task);
    if (draw < 0.4) return move_job(problem_.tasks[task].job);
    if (draw < 0.7) return move_task(task);
    if (draw < 0.95) return pin(task);
    list_.rule.duration_weight = std::clamp(list_.rule.duration_weight + random_.unit() - 0.5, 0.1, 3.0);
    list_.rule.area_weight = random_.unit() * random_.unit();
    unpin_from(list_.keys[task]);
  }

 private:
  Index any_task() {
    return instance_.precedence().order()[random_.below(instance_.precedence().order().size())];
  }

  void unpin_from(double key) {
    for (std::size_t task = 0; task < list_.keys.size(); ++task) {
      if (list_.keys[task] >= key) list_.pins.placements[task] = {};
    }
  }

  /// Short steps are drawn more often than long ones.
  double place_near(double key) {
    const double step = std::pow(static_cast<double>(list_.keys.size()), std::sqrt(random_.unit()));
    return std::max(std::round(key + (random_.chance(0.5) ? step : -step)), 0.0);
  }

  /// Gathers the job's tasks just before or after another job's, in their own order.
  void move_job(Index job) {
    const auto span_of = [&](Index which) {
      std::pair<double, double> span{never, 0};
      for (const Index task : instance_.precedence().order()) {
        if (problem_.tasks[task].job != which) continue;
        span = {std::min(span.first, list_.keys[task]), std::max(span.second, list_.keys[task])};
      }
      return span;
    };
    const double from = span_of(job).first;
    const double near = place_near(from);
    const Index neighbour = std::ranges::min(instance_.precedence().order(), {},
                                             [&](Index task) { return std::abs(list_.keys[task] - near); });
    const auto [first, last] = span_of(problem_.tasks[neighbour].job);
    const double to = near <= from ? first - 0.75 : last + 0.25;
    for (const Index task : instance_.precedence().order()) {
      if (problem_.tasks[task].job != job) continue;
      list_.keys[task] = to + list_.keys[task] / (2.0 * instance_.task_count());
      list_.pins.placements[task] = {};
    }
    if (random_.chance(0.5)) unpin_from(std::min(from, to));
  }

  void move_task(Index task) {
    const double from = list_.keys[task];
    list_.keys[task] = place_near(from) - 0.5;
    if (random_.chance(0.5)) list_.pins.placements[task] = {};
    if (random_.chance(0.2)) unpin_from(std::min(from, list_.keys[task]));
  }

  void pin(Index task) {
    const model::Problem::Shape& shape = problem_.shape_of(task);
    std::vector<Index> hosts(instance_.hosts(task).begin(), instance_.hosts(task).end());
    if (std::ssize(hosts) < shape.node_count) return;
    random_.shuffle(hosts);
    if (random_.chance(0.3)) unpin_from(list_.keys[task]);
    model::Placement& placement = list_.pins.placements[task];
    const int least = static_cast<int>(std::ceil(instance_.least_cores(task)));
    if (shape.max_cores > least) placement.cores = random_.between(least, shape.max_cores);
    placement.node = hosts[0];
    if (shape.node_count == 1) return;
    std::vector<Index>& others = list_.pins.other_nodes;
    if (placement.others == none) {
      placement.others = static_cast<Index>(others.size());
      others.resize(others.size() + shape.node_count - 1);
    }
    std::copy_n(hosts.begin() + 1, shape.node_count - 1, others.begin() + placement.others);
  }

  /// Under packing: closes a node that is in use, opens another, or both.
  void swap_open_nodes(Index task) {
    if (!plan_.placements[task].placed()) return;
    std::ranges::fill(list_.opening_costs, closed_node_cost);
    for (const model::Placement& placement : plan_.placements) {
      if (placement.placed() && placement.end > 0) list_.opening_costs[placement.node] = 0;
    }
    const int kind = random_.below(3);
    if (kind != 0) list_.opening_costs[plan_.placements[task].node] = 2 * closed_node_cost;
    if (kind != 1)
      list_.opening_costs[instance_.hosts(task)[random_.below(instance_.hosts(task).size())]] = 0;
    unpin_from(0);
  }

  PriorityList& list_;
  const model::Plan& plan_;
  const Instance& instance_;
  const model::Problem& problem_;
  Random& random_;
};

}  // namespace

void mutate_list(PriorityList& list, const model::Plan& plan, const Instance& instance, Random& random) {
  Mutation(list, plan, instance, random).apply();
}

PriorityList order_crossover(const PriorityList& mother, const PriorityList& father, Random& random) {
  PriorityList child = mother;
  const auto size = static_cast<double>(child.keys.size());
  const double cut = random.unit() * size;
  const bool keeps_nodes = random.chance(0.5);
  for (std::size_t task = 0; task < child.keys.size(); ++task) {
    if (mother.keys[task] < cut) continue;
    child.keys[task] = size + father.keys[task];
    const model::Placement& pin = father.pins.placements[task];
    child.pins.placements[task] = keeps_nodes && pin.others == none ? pin : model::Placement{};
  }
  return child;
}

PriorityList two_point_crossover(const PriorityList& mother, const PriorityList& father, Random& random) {
  PriorityList child = mother;
  const auto size = static_cast<double>(child.keys.size());
  const double length = (0.1 + 0.5 * random.unit()) * size;
  const double first = random.unit() * size - length / 2;
  for (std::size_t task = 0; task < child.keys.size(); ++task) {
    const double place = mother.keys[task];
    if (place >= first && place < first + length) continue;
    child.keys[task] = father.keys[task] + (place < first ? -size : size);
    const model::Placement& pin = father.pins.placements[task];
    child.pins.placements[task] = pin.others == none ? pin : model::Placement{};
  }
  return child;
}

PriorityList blend_crossover(PriorityList list, const model::Plan& mother, const model::Plan& father,
                             Random& random) {
  const double fraction = 0.25 + 0.5 * random.unit();
  model::Plan blend = mother;
  for (std::size_t task = 0; task < blend.placements.size(); ++task) {
    const model::Placement& other = father.placements[task];
    const Time start = std::lerp(mother.placements[task].start, other.start, fraction);
    if (other.others == none && random.chance(fraction)) blend.placements[task] = other;
    blend.placements[task].start = start;
  }
  pin_to_plan(list, blend);
  return list;
}

void scramble(PriorityList& list, Random& random) {
  const auto size = static_cast<double>(list.keys.size());
  const double middle = random.unit() * size;
  const double reach = 0.15 * size;
  for (double& key : list.keys) {
    if (std::abs(key - middle) < reach) key += reach * (random.unit() - 0.5);
  }
}

}  // namespace blomers::planner
