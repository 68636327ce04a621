// Reads HTCondor's DAG and submit files. Each gives one job, or throws an InputError with the place.
#pragma once

#include <string>
#include <string_view>

#include "planner/import/workflow/import_context.hpp"
#include "planner/import/workflow/notes.hpp"

namespace blomers::foreign {

/// Whether a line starts with one of DAGMan's keywords.
bool is_dag_command(std::string_view line);
model::Job read_dagman(std::string_view text, const std::string& file, const ImportContext& context,
                       Notes& notes);

/// Whether a text has a "queue" statement.
bool is_submit_description(std::string_view text);
model::Job read_submit_file(std::string_view text, const std::string& file, const ImportContext& context,
                            Notes& notes);

}  // namespace blomers::foreign
