// Small problems on machines of one core, written out or drawn at random.
#pragma once

#include <vector>

#include "core/random.hpp"
#include "planner/model/problem.hpp"

namespace blomers::test {

/// A time for each node, or -1 where the task cannot run.
using Times = std::vector<double>;

/// Nodes with these numbers of cores, and no tasks.
model::Problem nodes_with_cores(const std::vector<double>& cores);

/// Adds a job of one task.
model::Index add_task(model::Problem& problem, const Times& times,
                      const std::vector<model::Index>& after = {}, double cores = 1, double release = 0);

/// Independent tasks on nodes of one core.
model::Problem matrix(const std::vector<Times>& rows);

/// Some times are 0, and some are not whole. With `constrained`, there are precedence and releases.
model::Problem random_machines(Random& random, int tasks, int machines, bool constrained);

/// The least makespan on nodes of one core, by trying every order and every machine.
double exhaustive_makespan(const model::Problem& problem);

}  // namespace blomers::test
