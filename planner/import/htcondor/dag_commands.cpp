// The commands of a DAG that say something of one node.
#include <climits>

#include "core/text.hpp"
#include "planner/formats/fields.hpp"
#include "planner/import/htcondor/dag.hpp"
#include "planner/import/workflow/workflow.hpp"

namespace blomers::foreign {
namespace {

/// Takes `word` off `text` if it stands first there, whatever its letter case.
bool take_keyword(std::string_view& text, std::string_view word) {
  std::string_view rest = text;
  if (!equals_ignoring_case(take_word(rest), word) || rest.starts_with('=')) return false;
  text = rest;
  return true;
}

/// name="value" pairs, in whose values \" and \\ are escapes.
void add_assignments(DagNode& node, std::string_view text, const Location& where) {
  const bool appended = !take_keyword(text, "prepend") && take_keyword(text, "append");
  while (!text.empty()) {
    const std::size_t sign = text.find('=');
    const std::string_view name = trim(text.substr(0, sign));
    const std::string_view rest = sign == std::string_view::npos ? "" : trim(text.substr(sign + 1));
    if (split(name).size() != 1 || !rest.starts_with('"'))
      throw InputError(where, "VARS: " + in_quotes(text) + " is not name=\"value\"");
    Assignment& added = node.assignments.emplace_back(Assignment{std::string(name), "", where, appended});
    std::size_t at = 1;
    for (; at < rest.size() && rest[at] != '"'; ++at) {
      if (rest.substr(at).starts_with("\\\"") || rest.substr(at).starts_with("\\\\")) ++at;
      added.text += rest[at];
    }
    if (at == rest.size())
      throw InputError(where, "VARS: the value of " + in_quotes(name) + " has no closing quote");
    text = trim(rest.substr(at + 1));
  }
}

/// DAGMan gives a signal as a negative status, and a shell as 128 more.
int take_exit_status(std::string_view& text, const Location& where) {
  const int status = take_number(text, "the exit status", -127, 255, where);
  return status < 0 ? 128 - status : status;
}

}  // namespace

int take_number(std::string_view& text, std::string_view what, int low, int high, const Location& where) {
  return parse_at(where, what, take_word(text), formats::Count{low, high});
}

void expect_end(std::string_view rest, const Location& where) {
  if (!rest.empty() && !rest.starts_with('#'))
    throw InputError(where, in_quotes(rest) + " is not expected here");
}

DagScript take_script_options(std::string_view& text, const Location& where) {
  DagScript script{.where = where};
  if (take_keyword(text, "defer")) {
    script.defer_on = take_exit_status(text, where);
    script.defer_seconds = take_number(text, "DEFER", 0, INT_MAX, where);
  }
  if (take_keyword(text, "debug")) {
    script.debug_file = take_word(text);
    script.debug_streams = to_lower(take_word(text));
  }
  return script;
}

void apply_node_command(DagNode& node, const std::string& keyword, std::string_view rest,
                        const Location& where, Notes& notes) {
  if (keyword == "vars") return add_assignments(node, rest, where);
  if (keyword == "retry") {
    const int retries = take_number(rest, "RETRY", 0, INT_MAX, where);
    if (retries > most_retries) notes.add(where, "RETRY is limited to " + std::to_string(most_retries));
    node.retries = std::min(retries, most_retries);
    if (take_keyword(rest, "unless-exit")) node.no_retry_exit = take_exit_status(rest, where);
  } else if (keyword == "priority") {
    node.priority = take_number(rest, "PRIORITY", INT_MIN, INT_MAX, where);
  } else if (keyword == "pre_skip") {
    node.pre_skip = take_exit_status(rest, where);
  } else if (keyword == "abort-dag-on") {
    const int status = take_exit_status(rest, where);
    if (!node.no_retry_exit) node.no_retry_exit = status;
    notes.add(where,
              "ABORT-DAG-ON only ends the node's retries, like UNLESS-EXIT: the rest of the DAG goes on");
    return;
  } else {
    node.done = true;
  }
  expect_end(rest, where);
}

}  // namespace blomers::foreign
