// The readers of foreign XML and JSON. Each gives one job, or throws an InputError with the place.
#pragma once

#include "planner/import/tree.hpp"
#include "planner/model/job.hpp"

namespace blomers::foreign {

model::Job read_wfformat(const Tree& tree);
model::Job read_dax(const Tree& tree);
model::Job read_jsdl(const Tree& tree);

}  // namespace blomers::foreign
