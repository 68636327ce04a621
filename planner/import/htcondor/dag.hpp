// A DAGMan file as its nodes, with its includes and splices put in place.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "planner/import/htcondor/submit.hpp"

namespace blomers::foreign {

struct DagScript {
  std::vector<std::string> words;  ///< the program and its arguments
  Location where;
  std::optional<int> defer_on;  ///< the exit status that means "run me again later"
  int defer_seconds = 0;
  std::string debug_file;
  std::string debug_streams;  ///< "stdout", "stderr" or "all"
};

struct DagNode {
  std::string name;  ///< within a splice, "splice+node"
  Submission submission;
  std::string submit_file;  ///< if it has no lines of its own
  bool is_sub_dag = false;  ///< `submit_file` is a DAG
  bool is_alone = false;    ///< it stands for a submit file that is in no DAG
  bool noop = false;
  bool done = false;
  std::vector<Assignment> assignments;
  std::optional<DagScript> pre;
  std::optional<DagScript> post;
  std::optional<int> pre_skip;
  int retries = 0;
  std::optional<int> no_retry_exit;
  int priority = 0;
  std::string category;
  std::vector<int> parents;
  std::vector<int> after_end_of;  ///< of a FINAL node: those whose end it waits for, whatever their outcome
  int cluster = 0;                ///< its cluster's number, less that of the workflow
  std::optional<std::string> parent_names;
};

struct Dag {
  std::vector<DagNode> nodes;
  std::map<std::string, int> max_jobs;  ///< by category
  std::vector<int> first;               ///< the nodes with no parent
  std::vector<int> last;                ///< and with no child
};

/// `lines` must outlive the result. `outer` is the node whose sub-DAG this is, if there is one.
Dag parse_dag(const Lines& lines, CondorFiles& files, const DagNode* outer = nullptr);

/// Applies what follows the node's name in VARS, RETRY, PRIORITY, PRE_SKIP, ABORT-DAG-ON or DONE.
/// `keyword` is in lower case.
void apply_node_command(DagNode& node, const std::string& keyword, std::string_view rest,
                        const Location& where, Notes& notes);

/// Takes a SCRIPT command's DEFER and DEBUG off `text`.
DagScript take_script_options(std::string_view& text, const Location& where);

/// Takes a whole number off `text`.
int take_number(std::string_view& text, std::string_view what, int low, int high, const Location& where);

/// Refuses anything that is left of a command.
void expect_end(std::string_view rest, const Location& where);

}  // namespace blomers::foreign
