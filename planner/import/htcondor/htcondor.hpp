// Reads HTCondor's DAG and submit files. Each gives one job, or throws an InputError with the place.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planner/import/workflow/import_context.hpp"
#include "planner/import/workflow/notes.hpp"

namespace blomers::foreign {

/// Whether a line starts with one of DAGMan's keywords.
bool is_dag_command(std::string_view line);
model::Job read_dagman(std::string_view text, const std::string& file, const ImportContext& context,
                       Timestamp now, Notes& notes);

/// Whether a text has a "queue" statement.
bool is_submit_description(std::string_view text);
model::Job read_submit_file(std::string_view text, const std::string& file, const ImportContext& context,
                            Timestamp now, Notes& notes);

/// A node's tasks, as its files now give them.
struct RereadNode {
  model::Job job;  ///< it has the task that was ready, and all its others follow from that
  /// The tasks of the earlier reading. A name that ends in "+" stands for all that start with it.
  std::vector<std::string> replaces;
};

/// `source` is the value of a task's `model::source_variable`, and `context` is for its job's folder. Gives
/// nothing if the task is to run as it is.
std::optional<RereadNode> reread_node(std::string_view source, const ImportContext& context, Timestamp now,
                                      Notes& notes);

/// The same for all tasks of one DAG file, whatever else was read for them.
std::uint64_t workflow_digest(std::string_view source);

}  // namespace blomers::foreign
