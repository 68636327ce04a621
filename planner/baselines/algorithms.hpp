// The algorithms that a user can ask for, by name.
#pragma once

#include <array>
#include <string_view>

#include "planner/model/request.hpp"

namespace blomers::planner {

struct NamedAlgorithm {
  model::Algorithm algorithm;
  std::string_view name;
  std::string_view summary;
};

inline constexpr std::array<NamedAlgorithm, 11> algorithms{{
    {model::Algorithm::memetic, "memetic", "a genetic search with local search on every child"},
    {model::Algorithm::round_robin, "round-robin", "each task to the next node in turn"},
    {model::Algorithm::least_used, "least-used", "each task to the node with least work for its size"},
    {model::Algorithm::fcfs, "fcfs", "first come, first served; no task overtakes another"},
    {model::Algorithm::easy, "easy", "FCFS, but a task may overtake if it does not delay the first in line"},
    {model::Algorithm::min_min, "min-min", "first the task that can end soonest"},
    {model::Algorithm::max_min, "max-min", "first the task whose soonest end is latest"},
    {model::Algorithm::sufferage, "sufferage", "first the task that loses most without its best node"},
    {model::Algorithm::xsufferage, "xsufferage", "first the task that loses most without its best location"},
    {model::Algorithm::heft, "heft", "by longest path to the end, each task where it ends soonest"},
    {model::Algorithm::annealing, "annealing", "simulated annealing of the order and nodes, from HEFT"},
}};

std::string_view name_of(model::Algorithm algorithm);

/// Ignores letter case. Throws an InputError that lists the names.
model::Algorithm algorithm_named(std::string_view name);

}  // namespace blomers::planner
