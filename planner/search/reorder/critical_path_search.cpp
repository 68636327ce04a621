#include "planner/search/reorder/critical_path_search.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "planner/search/reorder/lanes.hpp"
#include "planner/search/shop/tabu_search.hpp"

namespace blomers::planner {
namespace {

constexpr std::int64_t steps_per_task = 100;

/// A plan as a flexible job shop. A time in which a lane is closed, by a running task or by a lower
/// capacity, is an extra task that its release and due time hold in place.
class LaneShop {
 public:
  LaneShop(const Instance& instance, Bookings& vacant, const model::Plan& plan, bool ignores_nodes,
           Time horizon)
      : instance_(instance),
        vacant_(vacant),
        plan_(plan),
        ignores_nodes_(ignores_nodes),
        movable_(instance.task_count()),
        machine_of_(instance.task_count()) {
    const std::size_t places =
        instance.node_count() + (ignores_nodes ? instance.pool_resources().width() : 0);
    std::vector<std::vector<LaneUse>> uses(places);
    std::vector<char> holds_multi_node(places);
    for (const Index task : instance.precedence().order()) {
      const model::Placement& placement = plan.placements[task];
      if (placement.placed()) uses[place_of(task)].push_back({placement.start, placement.end, task});
      if (placement.others == none) continue;
      for (const Index node : plan.nodes_of(instance.problem(), task)) holds_multi_node[node] = 1;
    }
    for (Index place = 0; place < std::ssize(uses); ++place) {
      const Timeline& timeline = vacant.timeline(std::min(place, instance.node_count()));
      const auto lanes = divide_into_lanes(timeline, widest(place, uses[place]), uses[place], horizon);
      add_machines(place, lanes && holds_multi_node[place] == 0 ? *lanes : Lanes{});
    }
  }

  /// False if the plan has no such form, or the shop would be too large.
  bool build(const Target& target) {
    std::optional<Subproblem> found = make_subproblem(instance_, plan_, target, movable_);
    if (!found) return false;
    Subproblem& part = *found;
    tasks_ = std::move(part.tasks);
    shop_ = {.choices = {.machine_count = first_machine_.back()},
             .release = std::move(part.release),
             .due = std::move(part.due),
             .in_target = std::move(part.in_target),
             .neighbours = std::move(part.neighbours)};
    for (const Index task : tasks_) {
      add_choices(task);
      close_task(machine_of_[task], plan_.placements[task].start);
      if (shop_.choices.all.size() > most_lane_choices) return false;
    }
    for (const LaneUse& closure : closures_) {
      shop_.choices.all.push_back({closure.lane, closure.end - closure.start});
      close_task(closure.lane, closure.start);
      shop_.release.push_back(closure.start);
      shop_.due.push_back(closure.end);
      shop_.in_target.push_back(0);
    }
    for (auto& side : shop_.neighbours) side.resize(shop_.task_count());
    shop::complete(shop_);
    return true;
  }

  model::Plan search(int depth, Random& random, WorkBudget& budget) const {
    budget.spend(std::ssize(shop_.choices.all));
    shop::Sequence sequence = shop::sequence_near(shop_, starts_, choices_);
    shop::TabuSearch(shop_).improve(sequence, depth, random, budget);
    shop::compute_starts(shop_, sequence);
    return plan_of(sequence);
  }

  model::Plan dispatch(double noise, Random& random, WorkBudget& budget) const {
    budget.spend(std::ssize(shop_.choices.all));
    return plan_of(shop::dispatch(shop_, noise, random));
  }

 private:
  model::Plan plan_of(const shop::Sequence& sequence) const {
    model::Plan plan = plan_;
    for (std::size_t number = 0; number < tasks_.size(); ++number) {
      const auto [machine, time] = shop_.choices.all[sequence.choice[number]];
      model::Placement& placement = plan.placements[tasks_[number]];
      placement = {is_node(places_[machine]) ? places_[machine] : placement.node, none, 0, time,
                   placement.cores};
    }
    move_tasks(tasks_, sequence.start, plan);
    return plan;
  }

  /// Places are the nodes, and then the pool's resources.
  bool is_node(Index place) const { return place < instance_.node_count(); }

  Index place_of(Index task) const {
    const model::Placement& placement = plan_.placements[task];
    if (!ignores_nodes_ || placement.others != none) return placement.node;
    const Index resource = instance_.pool_resources().sole_column(instance_.problem().tasks[task].shape);
    return resource == none ? placement.node : instance_.node_count() + resource;
  }

  /// The most of each resource that one of the tasks holds in the place. On an idle node it is one core.
  std::vector<double> widest(Index place, std::span<const LaneUse> uses) const {
    const ResourceTable& resources = is_node(place) ? instance_.node_resources() : instance_.pool_resources();
    std::vector<double> width(resources.width());
    if (uses.empty() && is_node(place)) width[0] = resources.first_in_units(1);
    for (const LaneUse& use : uses) {
      const Units demand = is_node(place) ? vacant_.demand(use.task, plan_.placements[use.task].cores)
                                          : resources.demand(instance_.problem().tasks[use.task].shape);
      for (std::size_t r = 0; r < width.size(); ++r) width[r] = std::max(width[r], demand[r]);
    }
    return width;
  }

  void add_machines(Index place, const Lanes& lanes) {
    for (LaneUse use : lanes.uses) {
      use.lane += first_machine_.back();
      if (use.task == none) {
        closures_.push_back(use);
      } else {
        movable_[use.task] = 1;
        machine_of_[use.task] = use.lane;
      }
    }
    first_machine_.push_back(first_machine_.back() + lanes.count);
    rooms_.push_back(lanes.room);
    places_.resize(first_machine_.back(), place);
  }

  void add_choices(Index task) {
    const model::Placement& placement = plan_.placements[task];
    const auto add_lanes = [&](Index place, Time duration) {
      for (Index machine = first_machine_[place]; machine < first_machine_[place + 1]; ++machine)
        shop_.choices.all.push_back({machine, duration});
    };
    if (const Index place = place_of(task); !is_node(place))
      return add_lanes(place, placement.end - placement.start);
    const Units demand = vacant_.demand(task, placement.cores);
    for (const Index node : instance_.hosts(task)) {
      if (node == placement.node || std::ranges::equal(demand, rooms_[node], std::less_equal{}))
        add_lanes(node, instance_.duration(task, node, placement.cores));
    }
  }

  void close_task(Index machine, Time start) {
    shop_.choices.close_task();
    choices_.push_back(shop_.choices.find(shop_.task_count() - 1, machine));
    starts_.push_back(start);
  }

  const Instance& instance_;
  Bookings& vacant_;
  const model::Plan& plan_;
  bool ignores_nodes_;
  std::vector<char> movable_;
  std::vector<Index> machine_of_;           ///< by task of the problem
  std::vector<Index> first_machine_{0};     ///< by place, and one more for the end
  std::vector<std::vector<double>> rooms_;  ///< by place
  std::vector<Index> places_;               ///< by machine
  std::vector<LaneUse> closures_;           ///< their lanes are numbered as machines
  std::vector<Index> tasks_;                ///< by task of the shop, as are the next two
  std::vector<Index> choices_;
  std::vector<Time> starts_;
  shop::ShopInstance shop_;
};

}  // namespace

std::optional<model::Plan> search_critical_path(const Instance& instance, Bookings& vacant,
                                                const model::Plan& plan, const Target& target,
                                                bool ignores_nodes, int depth, Random& random,
                                                WorkBudget& budget) {
  budget.spend(steps_per_task * (instance.task_count() + instance.node_count()));
  LaneShop shop(instance, vacant, plan, ignores_nodes,
                std::max(std::ranges::max(target.dues), plan.makespan));
  if (!shop.build(target)) return std::nullopt;
  return shop.search(depth, random, budget);
}

std::optional<model::Plan> dispatch_to_lanes(const Instance& instance, const model::Plan& plan,
                                             bool ignores_nodes, double noise, Random& random,
                                             WorkBudget& budget) {
  budget.spend(steps_per_task * (instance.task_count() + instance.node_count()));
  const std::size_t jobs = instance.problem().jobs.size();
  Target all{std::vector<Index>(jobs), plan.makespan, std::vector<Time>(jobs, plan.makespan)};
  std::iota(all.jobs.begin(), all.jobs.end(), 0);
  Bookings vacant(instance);
  LaneShop shop(instance, vacant, plan, ignores_nodes, plan.makespan);
  if (!shop.build(all)) return std::nullopt;
  return shop.dispatch(noise, random, budget);
}

}  // namespace blomers::planner
