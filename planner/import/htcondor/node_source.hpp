// All that is needed to read one node of a DAG again, when it is ready, as text that its task carries.
#pragma once

#include <string>

#include "planner/import/htcondor/dag.hpp"

namespace blomers::foreign {

struct NodeSource {
  DagNode node;                ///< with no links, and no lines
  Lines lines;                 ///< of an inline description
  std::string reader;          ///< the task that carries this
  Sources sources;             ///< of the last reading; none if an input was missing
  int numbered_tasks = 0;      ///< how many of "node.0", "node.1" and so on that reading made
  std::uint64_t workflow = 0;  ///< a digest of the file that was submitted
};

std::string to_text(const NodeSource& source);

/// Throws an InputError.
NodeSource node_source_in(std::string_view text);

}  // namespace blomers::foreign
