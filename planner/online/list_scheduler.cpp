#include "planner/online/list_scheduler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace blomers::online {
namespace {

using planner::time_grain;

// These bound the cost of one decision in a large pool.
constexpr int most_bookings = 256;
/// Of one shape. A task of one core is seldom in need of its booking, which serves only to tell the wait.
constexpr int most_narrow_bookings = 16;
constexpr std::size_t most_nodes_awaited = 128;
constexpr int most_free_nodes_compared = 128;

}  // namespace

ListScheduler::ListScheduler(const Priorities& priorities)
    : priorities_(&priorities),
      instance_(&priorities.problem().instance()),
      occupancy_(priorities.problem()),
      states_(instance_->task_count(), State::blocked),
      ready_(priorities.order().size() / 64 + 1),
      closed_gates_(states_.size()),
      first_node_(states_.size(), none),
      batches_(priorities.batches().size()),
      shape_notes_(instance_->problem().shapes.size()),
      protected_counts_(instance_->node_count()) {
  const model::Problem& problem = instance_->problem();
  for (const model::Problem::Gate& gate : problem.gates)
    unended_.push_back(static_cast<Index>(gate.tasks.size()));
  for (Index task = 0; task < instance_->task_count(); ++task) {
    batches_[priorities.batch_of(task)].work_left += priorities.work(task);
    for (const Index gate : problem.tasks[task].after) closed_gates_[task] += unended_[gate] > 0 ? 1 : 0;
    if (closed_gates_[task] == 0) set_state(task, State::ready);
  }
  for (const auto& [task, nodes, start, end, cores] : problem.running) {
    if (end > 0)
      occupy({task, cores, start, short_of_mean(end, -start, priorities.problem().spread(task).total())},
             nodes);
  }
  for (const model::Problem::Running& run : problem.running) {
    if (run.end <= 0) note_end(run.task);
  }
}

void ListScheduler::set_state(Index task, State state) {
  states_[task] = state;
  const Index place = priorities_->position(task);
  if (place == none) return;
  const std::uint64_t bit = std::uint64_t{1} << (place % 64);
  ready_[place / 64] = state == State::ready ? ready_[place / 64] | bit : ready_[place / 64] & ~bit;
}

/// The part of a running task's work that is still to do, on average. An uncertain task hardly ages.
double ListScheduler::running_share(Index task) const {
  const double spread = priorities_->problem().spread(task).own;
  return (1 + std::min(spread * spread, 1.0)) / 2;
}

void ListScheduler::occupy(const Occupancy::Run& run, std::span<const Index> nodes) {
  set_state(run.task, State::running);
  occupancy_.add(run, nodes);
  used_nodes_.push_back(static_cast<Index>(nodes.size()));
  first_node_[run.task] = static_cast<Index>(used_nodes_.size());
  used_nodes_.insert(used_nodes_.end(), nodes.begin(), nodes.end());
  Progress& batch = batches_[priorities_->batch_of(run.task)];
  batch.work_left -= (1 - running_share(run.task)) * priorities_->work(run.task);
  batch.critical_end = std::max(batch.critical_end, run.mean_end + priorities_->tail(run.task));
}

std::span<const Index> ListScheduler::nodes_of(Index task) const {
  return std::span(used_nodes_).subspan(first_node_[task], used_nodes_[first_node_[task] - 1]);
}

void ListScheduler::vacate(Index task) {
  occupancy_.remove(task, nodes_of(task));
  batches_[priorities_->batch_of(task)].work_left += (1 - running_share(task)) * priorities_->work(task);
}

void ListScheduler::note_start(Index task, std::span<const Index> nodes, double cores, Time start) {
  if (states_[task] == State::running) vacate(task);
  const Index node = nodes.front();
  const Time duration =
      instance_->admits(task, node) ? instance_->duration(task, node, cores) : instance_->mean_duration(task);
  occupy({task, cores, start, start + duration}, nodes);
}

void ListScheduler::note_return(Index task) {
  vacate(task);
  set_state(task, State::ready);
}

void ListScheduler::note_end(Index task) {
  if (states_[task] == State::running) vacate(task);
  set_state(task, State::ended);
  batches_[priorities_->batch_of(task)].work_left -= priorities_->work(task);
  for (const auto& feed : instance_->precedence().feeds(task)) {
    if (--unended_[feed.gate] > 0) continue;
    for (const Index waiter : instance_->precedence().waiters(feed.gate)) {
      if (--closed_gates_[waiter] == 0 && states_[waiter] == State::blocked) set_state(waiter, State::ready);
    }
  }
}

Time ListScheduler::start_tasks(Time now, Runner& runner) {
  runner_ = &runner;
  now_ = std::max(now, now_);
  ++pass_;
  bookings_ = 0;
  occupancy_.advance(now_);
  due_ = never;
  for (std::size_t word = 0; word < ready_.size(); ++word) {
    for (std::uint64_t bits = ready_[word]; bits != 0; bits &= bits - 1) {
      const Index task = priorities_->order()[word * 64 + std::countr_zero(bits)];
      due_ = std::min(due_, occupancy_.next_change());
      // Reservations come first, and start whatever is free.
      if (!occupancy_.has_idle_core() && priorities_->tier(task) >= 0) return due_;
      consider(task);
    }
  }
  return due_;
}

ListScheduler::ShapeNote& ListScheduler::note_on(Index task) {
  ShapeNote& note = shape_notes_[instance_->problem().tasks[task].shape];
  if (note.pass != pass_) note = {pass_};
  return note;
}

planner::Units ListScheduler::demand_of(Index task) {
  return priorities_->problem().demand(task, priorities_->plan().placements[task].cores, buffer_);
}

/// The time that the task's batch is expected to take from now.
Time ListScheduler::horizon_of(Index task) const {
  const Index batch = priorities_->batch_of(task);
  return std::max(batches_[batch].work_left * priorities_->batches()[batch].stretch,
                  batches_[batch].critical_end - now_);
}

void ListScheduler::consider(Index task) {
  const model::Problem::Task& entry = instance_->problem().tasks[task];
  ShapeNote& note = note_on(task);
  const bool is_reservation = priorities_->tier(task) < 0;
  if (!is_reservation && (note.is_shut_out || (entry.estimate >= note.too_long && !may_book(task, note))))
    return;
  ++steps_;
  const Time from = std::max({instance_->release(task), runner_->not_before(task),
                              is_reservation ? priorities_->plan().placements[task].start : 0});
  if (from > now_ + time_grain) {
    due_ = std::min(due_, from);
  } else if (!is_reservation && !occupancy_.pool_has_room(entry.shape)) {
    occupancy_.book_in_pool(entry.shape);
    note.is_shut_out = true;
  } else if (is_reservation || instance_->problem().shape_of(task).node_count > 1) {
    consider_on_planned_nodes(task);
  } else {
    consider_on_any_node(task, note);
  }
}

void ListScheduler::consider_on_any_node(Index task, ShapeNote& note) {
  const Time estimate = instance_->problem().tasks[task].estimate;
  const Time horizon = horizon_of(task);
  while (true) {
    const Slot free = estimate < note.too_long ? free_slot(task, horizon, note) : Slot{};
    if (free.node == none) {
      note.is_shut_out = !note.refusing_nodes.empty();
      if (priorities_->plan().placements[task].cores == instance_->least_cores(task))
        note.too_long = std::min(note.too_long, estimate);
      if (!note.is_shut_out) waits_for_better(task, free, note);
      return;
    }
    const bool is_harmless =
        free.cost + priorities_->tail(task) <= now_ + priorities_->tuning().fill * horizon;
    if ((!is_harmless && waits_for_better(task, free, note)) || launch(task, {&free.node, 1}, free.duration))
      return;
    note.refusing_nodes.push_back(free.node);
  }
}

bool ListScheduler::may_book(Index task, const ShapeNote& note) const {
  return bookings_ < most_bookings &&
         (note.bookings < most_narrow_bookings || instance_->least_cores(task) > 1);
}

/// Books the busy node that would end it soonest, if that beats `free`.
bool ListScheduler::waits_for_better(Index task, const Slot& free, ShapeNote& note) {
  if (!may_book(task, note)) {
    if (note.bookings == 0) return false;
    // Its start is guessed from the work that waits ahead of it.
    note.last.start += priorities_->work(task) * priorities_->batches()[priorities_->batch_of(task)].stretch;
    return slot_on(task, note.last.node, note.last.start).cost < free.cost;
  }
  const Slot later = later_slot(task, free.cost);
  if (later.node == none) return false;
  book(task, {&later.node, 1}, later.start, later.duration);
  const Index before = note.bookings++ > 0 ? note.last.node : later.node;
  note.last = later;
  if (instance_->duration(task, before) < instance_->duration(task, later.node)) note.last.node = before;
  return true;
}

/// If the tasks in its way overrun, it is considered again once a tenth of its own time has passed.
void ListScheduler::book(Index task, std::span<const Index> nodes, Time start, Time duration) {
  for (const Index node : nodes) occupancy_.book(node, demand_of(task), start, start + duration);
  ++bookings_;
  due_ = std::min(due_, std::max(start, now_ + duration / 10));
}

void ListScheduler::consider_on_planned_nodes(Index task) {
  if (priorities_->tier(task) >= 0 && bookings_ >= most_bookings) return;
  const model::Placement& planned = priorities_->plan().placements[task];
  const std::vector<Index> nodes = priorities_->plan().nodes_of(instance_->problem(), task);
  const Time duration = planned.end - planned.start;
  Time start = now_;
  for (Time agreed = -1; priorities_->tier(task) >= 0 && agreed != start && start != never;) {
    agreed = start;
    for (const Index node : nodes)
      start = start == never ? never : earliest(task, node, start, duration, never);
  }
  if (start <= now_ + time_grain) {
    launch(task, nodes, duration);
  } else if (start != never) {
    book(task, nodes, start, duration);
  }
}

ListScheduler::Slot ListScheduler::slot_on(Index task, Index node, Time start) const {
  constexpr double dislike_weight = 0.2;
  const Time duration = instance_->duration(task, node, priorities_->plan().placements[task].cores);
  const double factor = priorities_->risk(task) * (1 + dislike_weight * instance_->dislike(task, node));
  return {node, start, duration, start + duration * factor};
}

/// Of equally good nodes it takes the emptiest.
ListScheduler::Slot ListScheduler::free_slot(Index task, Time horizon, const ShapeNote& note) {
  const Time thrifty_end = now_ + priorities_->tuning().thrift * horizon - priorities_->tail(task);
  const bool has_preferences = !instance_->problem().node_set_of(task).preference.empty();
  Slot best;
  int compared = 0;
  for (const Index node : instance_->hosts(task)) {
    if (!occupancy_.has_room(node, demand_of(task)) || std::ranges::count(note.refusing_nodes, node) > 0)
      continue;
    ++steps_;
    const Slot slot = slot_on(task, node, now_);
    const bool is_better =
        slot.cost < best.cost || (slot.cost > best.cost && slot.cost <= thrifty_end) ||
        (slot.cost == best.cost && occupancy_.free_cores(node) > occupancy_.free_cores(best.node));
    if (best.node != none && (++compared > most_free_nodes_compared ||
                              (slot.cost > std::max(best.cost, thrifty_end) && !has_preferences)))
      break;
    if (!is_better) continue;
    keep_room_ahead_of(task, node);
    if (occupancy_.is_unconstrained(node) || earliest(task, node, now_, slot.duration, now_) <= now_)
      best = slot;
  }
  return best;
}

/// The best start after the present, if it is better than `to_beat`.
ListScheduler::Slot ListScheduler::later_slot(Index task, Time to_beat) {
  Slot best{.cost = to_beat};
  const auto try_node = [&](Index node) {
    Slot slot = slot_on(task, node, now_);
    if (slot.cost >= best.cost) return;
    const Time start = earliest(task, node, now_, slot.duration, now_ + (best.cost - slot.cost));
    slot.cost += start - std::exchange(slot.start, start);
    if (start > now_ && slot.cost < best.cost) best = slot;
  };
  const std::span<const Index> hosts = instance_->hosts(task);
  for (const Index node : hosts.first(std::min(hosts.size(), most_nodes_awaited))) try_node(node);
  if (hosts.size() > most_nodes_awaited) try_node(priorities_->plan().placements[task].node);
  return best;
}

/// `never` if that is after `limit`.
Time ListScheduler::earliest(Index task, Index node, Time from, Time duration, Time limit) {
  keep_room_ahead_of(task, node);
  const planner::Timeline& expected = occupancy_.expected(node);
  const planner::Timeline::Scan scan = expected.earliest(demand_of(task), from, duration, limit);
  steps_ += 1 + scan.rows / 4;
  return scan.start <= limit ? scan.start : never;
}

/// More urgent tasks that cannot start yet keep the room that the plan gave them.
void ListScheduler::keep_room_ahead_of(Index task, Index node) {
  auto& [pass, count] = protected_counts_[node];
  if (std::exchange(pass, pass_) != pass_) count = 0;
  for (const std::vector<Index>& all = priorities_->protected_on(node); count < all.size(); ++count) {
    const Index other = all[count];
    if (priorities_->tier(other) >= priorities_->tier(task)) return;
    const model::Placement& planned = priorities_->plan().placements[other];
    const bool waits = states_[other] == State::blocked ||
                       (states_[other] == State::ready &&
                        (priorities_->tier(other) < 0 || instance_->release(other) > now_));
    if (waits && planned.end > now_ && runner_->is_coming(other))
      occupancy_.book(node, demand_of(other), std::max(planned.start, now_), planned.end);
  }
}

bool ListScheduler::launch(Index task, std::span<const Index> nodes, Time duration) {
  const double cores = priorities_->plan().placements[task].cores;
  if (!runner_->start(task, nodes, cores, duration)) return false;
  occupy({task, cores, now_, now_ + duration}, nodes);
  return true;
}

}  // namespace blomers::online
