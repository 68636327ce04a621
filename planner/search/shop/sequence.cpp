#include "planner/search/shop/sequence.hpp"

#include <algorithm>
#include <queue>

namespace blomers::planner::shop {
namespace {

using Keyed = std::pair<Time, Index>;
using LeastFirst = std::priority_queue<Keyed, std::vector<Keyed>, std::greater<>>;

std::vector<Index> count_predecessors(const ShopInstance& instance) {
  std::vector<Index> counts;
  for (const auto& tasks : instance.neighbours[before]) counts.push_back(static_cast<Index>(tasks.size()));
  return counts;
}

std::vector<Index> order_by(const ShopInstance& instance, const std::vector<Time>& keys) {
  std::vector<Index> waits_for = count_predecessors(instance);
  LeastFirst ready;
  for (Index task = 0; task < instance.task_count(); ++task) {
    if (waits_for[task] == 0) ready.emplace(keys[task], task);
  }
  std::vector<Index> order;
  while (!ready.empty()) {
    order.push_back(ready.top().second);
    ready.pop();
    for (const Index next : instance.neighbours[after][order.back()]) {
      if (--waits_for[next] == 0) ready.emplace(keys[next], next);
    }
  }
  return order;
}

std::vector<Time> work_after(const ShopInstance& instance) {
  const std::vector<Index> order = order_by(instance, instance.release);
  std::vector<Time> work(order.size(), 0);
  for (std::size_t i = order.size(); i-- > 0;) {
    const Time span =
        work[order[i]] + std::ranges::min(instance.choices.of(order[i]), {}, &Choice::time).time;
    for (const Index earlier : instance.neighbours[before][order[i]])
      work[earlier] = std::max(work[earlier], span);
  }
  return work;
}

class Dispatcher {
 public:
  Dispatcher(const ShopInstance& instance, double noise, Random& random)
      : instance_(instance),
        noise_(noise),
        random_(random),
        work_after_(work_after(instance)),
        waits_for_(count_predecessors(instance)),
        ready_at_(instance.release),
        machines_(instance.choices.machine_count) {
    sequence_.choice.resize(instance.task_count());
  }

  Sequence run() {
    for (Index task = 0; task < instance_.task_count(); ++task) {
      if (waits_for_[task] == 0) events_.emplace(ready_at_[task], task);
    }
    while (!events_.empty()) {
      const auto [now, subject] = events_.top();
      events_.pop();
      if (subject < instance_.task_count()) {
        enqueue(subject, now);
      } else {
        serve(subject - instance_.task_count(), now);
      }
    }
    return std::move(sequence_);
  }

 private:
  struct Machine {
    LeastFirst queue;
    Time booked_until = 0;
    bool awake = false;
  };

  double noise_factor() { return 1 + noise_ * (2 * random_.unit() - 1); }

  /// A slow machine costs the task's own end and also the time that others lose, so time counts twice.
  void enqueue(Index task, Time now) {
    Time least = model::never;
    for (Index c = instance_.choices.first[task]; c < instance_.choices.first[task + 1]; ++c) {
      const Choice& choice = instance_.choices.all[c];
      const Time cost =
          std::max(now, machines_[choice.machine].booked_until) + 2 * choice.time * noise_factor();
      if (cost >= least) continue;
      least = cost;
      sequence_.choice[task] = c;
    }
    const Choice& choice = instance_.choices.all[sequence_.choice[task]];
    Machine& machine = machines_[choice.machine];
    machine.booked_until = std::max(now, machine.booked_until) + choice.time;
    machine.queue.emplace(-work_after_[task] * noise_factor(), task);
    if (!std::exchange(machine.awake, true)) events_.emplace(now, instance_.task_count() + choice.machine);
  }

  void serve(Index number, Time now) {
    Machine& machine = machines_[number];
    machine.awake = !machine.queue.empty();
    if (!machine.awake) return;
    const Index task = machine.queue.top().second;
    machine.queue.pop();
    sequence_.order.push_back(task);
    const Time end = now + instance_.choices.all[sequence_.choice[task]].time;
    events_.emplace(end, instance_.task_count() + number);
    for (const Index next : instance_.neighbours[after][task]) {
      ready_at_[next] = std::max(ready_at_[next], end);
      if (--waits_for_[next] == 0) events_.emplace(ready_at_[next], next);
    }
  }

  const ShopInstance& instance_;
  double noise_;
  Random& random_;
  std::vector<Time> work_after_;
  std::vector<Index> waits_for_;
  std::vector<Time> ready_at_;
  std::vector<Machine> machines_;
  LeastFirst events_;  ///< A task is ready, or machine m, numbered after the tasks, is idle.
  Sequence sequence_;
};

}  // namespace

void compute_starts(const ShopInstance& instance, Sequence& sequence) {
  std::vector<Time> free_at(instance.choices.machine_count, 0);
  sequence.start = instance.release;
  for (const Index task : sequence.order) {
    const auto [machine, time] = instance.choices.all[sequence.choice[task]];
    sequence.start[task] = std::max(sequence.start[task], free_at[machine]);
    free_at[machine] = sequence.start[task] + time;
    for (const Index next : instance.neighbours[after][task]) {
      sequence.start[next] = std::max(sequence.start[next], free_at[machine]);
    }
  }
}

Sequence sequence_near(const ShopInstance& instance, const std::vector<Time>& wanted_starts,
                       std::vector<Index> choice) {
  Sequence sequence{order_by(instance, wanted_starts), std::move(choice)};
  compute_starts(instance, sequence);
  return sequence;
}

Sequence dispatch(const ShopInstance& instance, double noise, Random& random) {
  Sequence sequence = Dispatcher(instance, noise, random).run();
  compute_starts(instance, sequence);
  return sequence;
}

}  // namespace blomers::planner::shop
