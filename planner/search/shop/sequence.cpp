#include "planner/search/shop/sequence.hpp"

#include <algorithm>
#include <queue>

namespace blomers::planner::shop {
namespace {

using Keyed = std::pair<Time, Index>;
using LeastFirst = std::priority_queue<Keyed, std::vector<Keyed>, std::greater<>>;

std::vector<Index> count_predecessors(const ShopInstance& floor) {
  std::vector<Index> counts;
  for (const auto& tasks : floor.neighbours[before]) counts.push_back(static_cast<Index>(tasks.size()));
  return counts;
}

std::vector<Index> order_by(const ShopInstance& floor, const std::vector<Time>& keys) {
  std::vector<Index> waits_for = count_predecessors(floor);
  LeastFirst ready;
  for (Index task = 0; task < floor.task_count(); ++task) {
    if (waits_for[task] == 0) ready.emplace(keys[task], task);
  }
  std::vector<Index> order;
  while (!ready.empty()) {
    order.push_back(ready.top().second);
    ready.pop();
    for (const Index next : floor.neighbours[after][order.back()]) {
      if (--waits_for[next] == 0) ready.emplace(keys[next], next);
    }
  }
  return order;
}

std::vector<Time> work_after(const ShopInstance& floor) {
  const std::vector<Index> order = order_by(floor, floor.release);
  std::vector<Time> work(order.size(), 0);
  for (std::size_t i = order.size(); i-- > 0;) {
    const Time span = work[order[i]] + std::ranges::min(floor.choices.of(order[i]), {}, &Choice::time).time;
    for (const Index earlier : floor.neighbours[before][order[i]])
      work[earlier] = std::max(work[earlier], span);
  }
  return work;
}

class Dispatcher {
 public:
  Dispatcher(const ShopInstance& floor, double noise, Random& random)
      : floor_(floor),
        noise_(noise),
        random_(random),
        work_after_(work_after(floor)),
        waits_for_(count_predecessors(floor)),
        ready_at_(floor.release),
        machines_(floor.choices.machine_count) {
    sequence_.choice.resize(floor.task_count());
  }

  Sequence run() {
    for (Index task = 0; task < floor_.task_count(); ++task) {
      if (waits_for_[task] == 0) events_.emplace(ready_at_[task], task);
    }
    while (!events_.empty()) {
      const auto [now, subject] = events_.top();
      events_.pop();
      if (subject < floor_.task_count()) {
        enqueue(subject, now);
      } else {
        serve(subject - floor_.task_count(), now);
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

  double blur() { return 1 + noise_ * (2 * random_.unit() - 1); }

  /// A slow machine costs the task's own end and also the time that others lose, so time counts twice.
  void enqueue(Index task, Time now) {
    Time least = model::never;
    for (Index c = floor_.choices.first[task]; c < floor_.choices.first[task + 1]; ++c) {
      const Choice& choice = floor_.choices.all[c];
      const Time cost = std::max(now, machines_[choice.machine].booked_until) + 2 * choice.time * blur();
      if (cost >= least) continue;
      least = cost;
      sequence_.choice[task] = c;
    }
    const Choice& choice = floor_.choices.all[sequence_.choice[task]];
    Machine& machine = machines_[choice.machine];
    machine.booked_until = std::max(now, machine.booked_until) + choice.time;
    machine.queue.emplace(-work_after_[task] * blur(), task);
    if (!std::exchange(machine.awake, true)) events_.emplace(now, floor_.task_count() + choice.machine);
  }

  void serve(Index number, Time now) {
    Machine& machine = machines_[number];
    machine.awake = !machine.queue.empty();
    if (!machine.awake) return;
    const Index task = machine.queue.top().second;
    machine.queue.pop();
    sequence_.order.push_back(task);
    const Time end = now + floor_.choices.all[sequence_.choice[task]].time;
    events_.emplace(end, floor_.task_count() + number);
    for (const Index next : floor_.neighbours[after][task]) {
      ready_at_[next] = std::max(ready_at_[next], end);
      if (--waits_for_[next] == 0) events_.emplace(ready_at_[next], next);
    }
  }

  const ShopInstance& floor_;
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

void settle(const ShopInstance& floor, Sequence& sequence) {
  std::vector<Time> free_at(floor.choices.machine_count, 0);
  std::vector<Index> served(floor.choices.machine_count, 0);
  sequence.start = floor.release;
  sequence.turn.resize(sequence.order.size());
  for (const Index task : sequence.order) {
    const auto [machine, time] = floor.choices.all[sequence.choice[task]];
    sequence.start[task] = std::max(sequence.start[task], free_at[machine]);
    sequence.turn[task] = served[machine]++;
    free_at[machine] = sequence.start[task] + time;
    for (const Index next : floor.neighbours[after][task]) {
      sequence.start[next] = std::max(sequence.start[next], free_at[machine]);
    }
  }
  sequence.makespan = std::ranges::max(free_at);
}

Sequence sequence_near(const ShopInstance& floor, const std::vector<Time>& wished_starts,
                       std::vector<Index> choice) {
  Sequence sequence{order_by(floor, wished_starts), std::move(choice)};
  settle(floor, sequence);
  return sequence;
}

Sequence dispatch(const ShopInstance& floor, double noise, Random& random) {
  Sequence sequence = Dispatcher(floor, noise, random).run();
  settle(floor, sequence);
  return sequence;
}

}  // namespace blomers::planner::shop
