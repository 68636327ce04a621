// The reader of each foreign format. Each gives one job, and throws an InputError with the place.
#pragma once

#include "planner/import/import.hpp"
#include "planner/import/tree.hpp"

namespace blomers::foreign {

model::Job read_wfformat(const Tree& tree);
model::Job read_dax(const Tree& tree);
model::Job read_jsdl(const Tree& tree);

/// Whether a line starts with one of DAGMan's keywords.
bool is_dag_command(std::string_view line);
model::Job read_dagman(std::string_view text, const std::string& file, const Surroundings& surroundings,
                       Notes& notes);

/// Whether a text has a "queue" statement.
bool is_submit_description(std::string_view text);
model::Job read_submit_file(std::string_view text, const std::string& file, const Surroundings& surroundings,
                            Notes& notes);

}  // namespace blomers::foreign
