#include "planner/genetic/epoch.hpp"

#include <algorithm>

namespace blomers::planner {
namespace {

/// An epoch that begins after this fraction of the limit takes all the rest, since one long epoch finds more
/// than two short ones.
constexpr double last_epoch_from = 0.04;

/// After this fraction, a new population could not catch up with the present one.
constexpr double last_restart = 0.4;

}  // namespace

Epoch::Epoch(const GeneticParameters& parameters, std::int64_t age)
    : children_per_member_(parameters.children_per_member),
      largest_population_(std::max(parameters.population, parameters.largest_population)),
      population_(parameters.population) {
  while (age >= age_at_start_ + length()) advance(age_at_start_ + length(), 0);
}

std::int64_t Epoch::founders_left(std::int64_t age) const {
  return std::max<std::int64_t>(age_at_start_ + static_cast<std::int64_t>(population_) - age, 0);
}

double Epoch::progress(std::int64_t age, double spent) const {
  if (spent >= 1) return 1;
  const double by_limit = (spent - spent_at_start_) / (1 - spent_at_start_);
  if (spent_at_start_ >= last_epoch_from) return by_limit;
  return std::max(by_limit, static_cast<double>(age - age_at_start_) / static_cast<double>(length()));
}

bool Epoch::is_over(std::int64_t age, double spent) const {
  return spent_at_start_ < last_epoch_from && spent < last_restart && age >= age_at_start_ + length();
}

void Epoch::advance(std::int64_t age, double spent) {
  population_ = std::min(2 * population_, largest_population_);
  age_at_start_ = age;
  spent_at_start_ = spent;
}

}  // namespace blomers::planner
