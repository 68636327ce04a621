// The macros that a DAG's node gets, and the shell text of its scripts.
#pragma once

#include "planner/import/htcondor/dag.hpp"

namespace blomers::foreign {

/// Those that condor_submit and DAGMan define before the first queue statement.
void provide_macros(Macros& macros, const DagNode& node, Timestamp now);

/// Empty if there is nothing to run.
std::string script_text(const std::optional<DagScript>& script, const DagNode& node, Notes& notes);

/// PRE_SKIP: the PRE script leaves a mark, at which the command and the POST script do nothing.
void add_skipping(const DagNode& node, std::string& pre, std::vector<Batch>& batches, std::string& post);
/// The name of that file, in the node's folder.
std::string skip_mark(const DagNode& node);

}  // namespace blomers::foreign
