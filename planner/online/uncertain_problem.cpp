#include "planner/online/uncertain_problem.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace blomers::online {
namespace {

/// A normal variable that has passed its mean exceeds it by this many deviations, on average.
constexpr double mean_excess = 0.8;

/// Box and Muller's method.
double standard_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.unit()));
  return radius * std::cos(2 * std::numbers::pi * random.unit());
}

/// Its mean is 1.
double log_normal(double deviation, double standard) {
  return std::exp(deviation * (standard - deviation / 2));
}

}  // namespace

double Spread::total() const {
  return std::sqrt(own * own + shared * shared);
}

// A hyperbola in place of the log-normal's mean residual life. It agrees at age 0 and near the mean, and it
// too grows with the age of a task that has long overrun.
Time time_left(Time short_of_mean, Time age, double spread) {
  const Time at_mean = mean_excess * spread * age;
  return (short_of_mean + std::sqrt(short_of_mean * short_of_mean + 4 * at_mean * at_mean)) / 2;
}

Time short_of_mean(Time left, Time age, double spread) {
  const Time at_mean = mean_excess * spread * age;
  return left - at_mean * at_mean / left;
}

UncertainProblem::UncertainProblem(const model::Problem& problem, std::vector<Spread> spreads)
    : problem_(problem), instance_(problem_), spreads_(std::move(spreads)) {
  offers_.reserve(problem_.nodes.size());
  for (const model::Problem::Node& node : problem_.nodes)
    offers_.push_back(instance_.node_resources().timeline(node.capacity));
}

planner::Units UncertainProblem::demand(Index task, double cores, std::vector<double>& buffer) const {
  const planner::Units least = instance_.node_resources().demand(problem_.tasks[task].shape);
  if (cores == instance_.least_cores(task)) return least;
  buffer.assign(least.begin(), least.end());
  buffer[0] = instance_.node_resources().first_in_units(cores);
  return buffer;
}

bool UncertainProblem::allows_list_scheduling() const {
  const bool aims_at_ends =
      problem_.policy == model::Policy::earliest_end || problem_.policy == model::Policy::fewest_late;
  return aims_at_ends && !instance_.precedence().has_transfers() &&
         std::ranges::any_of(instance_.precedence().order(),
                             [this](Index task) { return spread(task).total() > 0; });
}

std::vector<double> UncertainProblem::draw_factors(Random& random) const {
  std::vector<double> errors;  // by family
  std::vector<double> factors;
  factors.reserve(spreads_.size());
  for (const Spread& each : spreads_) {
    while (std::ssize(errors) <= each.family) errors.push_back(standard_normal(random));
    factors.push_back(log_normal(each.shared, errors[each.family]) *
                      log_normal(each.own, standard_normal(random)));
  }
  // What is left of a task varies about as much as its whole time, but no more than an exponential time does.
  for (const model::Problem::Running& run : problem_.running) {
    if (run.end <= 0) continue;
    const double total = spread(run.task).total();
    const double deviation = std::min(total * (run.end - run.start) / run.end, std::max(total, 1.0));
    factors[run.task] = log_normal(deviation, standard_normal(random));
  }
  return factors;
}

}  // namespace blomers::online
