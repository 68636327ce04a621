#include "planner/online/occupancy.hpp"

#include <algorithm>
#include <utility>

namespace blomers::online {

Occupancy::Occupancy(const UncertainProblem& problem)
    : problem_(&problem),
      width_(problem.instance().node_resources().width()),
      nodes_(problem.problem().nodes.size()),
      free_(nodes_.size() * width_),
      expected_(nodes_.size(), planner::Timeline(width_)),
      pool_offer_(problem.instance().pool_resources().timeline(problem.problem().pool_capacity)),
      pool_held_(problem.instance().pool_resources().width()),
      pool_booked_(pool_held_.size()) {
  for (Index node = 0; node < std::ssize(nodes_); ++node) count(node, problem.offer(node).free_in(0), 1);
  follow_offers();
}

void Occupancy::count(Index node, planner::Units amounts, double sign) {
  for (std::size_t resource = 0; resource < width_; ++resource)
    free_[node * width_ + resource] += sign * amounts[resource];
  idle_nodes_ -= nodes_[node].idle ? 1 : 0;
  nodes_[node].idle = free_[node * width_] > 0;
  idle_nodes_ += nodes_[node].idle ? 1 : 0;
}

void Occupancy::count_in_pool(Index task, double sign) {
  const planner::Units amounts =
      problem_->instance().pool_resources().demand(problem_->problem().tasks[task].shape);
  for (std::size_t resource = 0; resource < amounts.size(); ++resource)
    pool_held_[resource] += sign * amounts[resource];
}

void Occupancy::add(const Run& run, std::span<const Index> nodes) {
  const planner::Units demand = problem_->demand(run.task, run.cores, buffer_);
  for (const Index node : nodes) {
    nodes_[node].runs.push_back(run);
    count(node, demand, -1);
    if (nodes_[node].foreseen) expected_[node].hold(demand, now_, run.mean_end);
  }
  count_in_pool(run.task, 1);
}

void Occupancy::remove(Index task, std::span<const Index> nodes) {
  for (const Index node : nodes) {
    std::vector<Run>& runs = nodes_[node].runs;
    const auto run = std::ranges::find(runs, task, &Run::task);
    count(node, problem_->demand(task, run->cores, buffer_), 1);
    runs.erase(run);
  }
  count_in_pool(task, -1);
}

void Occupancy::advance(Time now) {
  now_ = now;
  for (const Index node : foreseen_) nodes_[node].foreseen = nodes_[node].booked = false;
  foreseen_.clear();
  std::ranges::fill(pool_booked_, 0);
  if (next_change_ <= now_ + planner::time_grain) follow_offers();
}

void Occupancy::follow_offers() {
  const Time present = now_ + planner::time_grain;
  while (pool_offer_.time_of(pool_row_ + 1) <= present) ++pool_row_;
  next_change_ = pool_offer_.time_of(pool_row_ + 1);
  for (Index index = 0; index < std::ssize(nodes_); ++index) {
    const planner::Timeline& offer = problem_->offer(index);
    Node& node = nodes_[index];
    while (offer.time_of(node.row + 1) <= present) {
      count(index, offer.free_in(node.row), -1);
      count(index, offer.free_in(++node.row), 1);
    }
    node.next_change = offer.time_of(node.row + 1);
    next_change_ = std::min(next_change_, node.next_change);
  }
}

bool Occupancy::has_room(Index node, planner::Units demand) const {
  for (std::size_t resource = 0; resource < width_; ++resource) {
    if (demand[resource] > free_[node * width_ + resource]) return false;
  }
  return true;
}

// Of several tasks with uncertain ends, the first ends well before its mean and the last well after. So the
// most uncertain ends are spread as the order statistics of exponential times are.
const planner::Timeline& Occupancy::expected(Index node) {
  constexpr Time soon = 1e-3;  // a task that has overrun still holds its place
  planner::Timeline& timeline = expected_[node];
  if (std::exchange(nodes_[node].foreseen, true)) return timeline;
  foreseen_.push_back(node);
  timeline = problem_->offer(node);
  ends_.clear();
  for (const Run& run : nodes_[node].runs)
    ends_.emplace_back(time_left(run.mean_end - now_, now_ - run.start, problem_->spread(run.task).total()),
                       &run);
  std::ranges::sort(ends_);
  double order_statistic = 0;
  auto unended = static_cast<double>(ends_.size());
  for (const auto& [left, run] : ends_) {
    order_statistic += 1 / unended--;
    const double spread = std::min(problem_->spread(run->task).own, 1.0);
    const Time end = now_ + left * (1 + spread * spread * (order_statistic - 1));
    timeline.hold(problem_->demand(run->task, run->cores, buffer_), now_, std::max(end, now_ + soon));
  }
  return timeline;
}

void Occupancy::book(Index node, planner::Units demand, Time start, Time end) {
  expected(node);
  expected_[node].hold(demand, start, end);
  nodes_[node].booked = true;
}

bool Occupancy::pool_has_room(Index shape) const {
  const planner::Units demand = problem_->instance().pool_resources().demand(shape);
  const planner::Units offer = pool_offer_.free_in(pool_row_);
  for (std::size_t resource = 0; resource < demand.size(); ++resource) {
    if (demand[resource] > 0 &&
        demand[resource] + pool_held_[resource] + pool_booked_[resource] > offer[resource])
      return false;
  }
  return true;
}

void Occupancy::book_in_pool(Index shape) {
  const planner::Units demand = problem_->instance().pool_resources().demand(shape);
  const planner::Units offer = pool_offer_.free_in(pool_row_);
  for (std::size_t resource = 0; resource < demand.size(); ++resource) {
    if (demand[resource] + pool_held_[resource] > offer[resource]) pool_booked_[resource] += demand[resource];
  }
}

}  // namespace blomers::online
