#include "planner/import/htcondor/node_text.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include "core/process/shell_words.hpp"
#include "core/text.hpp"
#include "planner/import/htcondor/submit_command.hpp"
#include "planner/import/workflow/shell_text.hpp"

namespace blomers::foreign {
namespace {

// In the shell's arithmetic, over what the dispatcher sets.
constexpr std::string_view retry_number = "BLOMERS_TRY-1";
constexpr std::string_view failed_count = "BLOMERS_FAILED";
constexpr std::string_view dag_status = "2*(BLOMERS_FAILED>0)";

/// Job IDs would repeat, since a "run" with no scheduler starts from 1. These stay below 2^31, as HTCondor's
/// do.
std::string cluster_number(int offset) {
  return runtime_number(fmt::format("BLOMERS_SUBMITTED%1000000000+{}", offset));
}

/// A macro counts only as a whole argument.
std::string script_argument(const std::string& word, const DagNode& node, const Location& where,
                            Notes& notes) {
  const std::string name = to_lower(word);
  if (name == "$job" || name == "$node") return node.name;
  if (name == "$retry") return runtime_number(retry_number);
  if (name == "$max_retries") return std::to_string(node.retries);
  if (name == "$return") return runtime_number("BLOMERS_EXIT");
  if (name == "$pre_script_return") return node.pre ? "0" : "-1";
  if (name == "$jobid") return cluster_number(node.cluster) + ".0";
  if (name == "$clusterid") return cluster_number(node.cluster);
  if (name == "$dagid") return cluster_number(0);
  if (name == "$failed_count") return runtime_number(failed_count);
  if (name == "$dag_status") return runtime_number(dag_status);
  if (word.starts_with('$')) notes.add(where, in_quotes(word) + " is not supported, and stays as it is");
  return word;
}

void provide_platform(Macros& macros) {
  utsname system{};
  ::uname(&system);
  const std::string machine = system.machine;
  macros.provide("ARCH", machine == "x86_64" ? "X86_64" : machine);
  macros.provide("+Arch", "\"$(ARCH)\"");
  macros.provide("OPSYS", "LINUX");
  macros.provide("+OpSys", "\"LINUX\"");
  macros.provide("IsLinux", "1");
  macros.provide("IsWindows", "0");
}

}  // namespace

void provide_macros(Macros& macros, const DagNode& node, Timestamp now) {
  provide_platform(macros);
  const std::string today = format_local_time(now);
  macros.provide("YEAR", today.substr(0, 4));
  macros.provide("MONTH", today.substr(5, 2));
  macros.provide("DAY", today.substr(8, 2));
  macros.provide("SUBMIT_TIME", runtime_number("BLOMERS_SUBMITTED/1000000"));
  const bool is_in_dag_file = node.submission.is_inline && !node.is_alone;
  const std::string& file = is_in_dag_file ? node.submission.where.file : node.submit_file;
  macros.provide("SUBMIT_FILE", has_runtime_number(file) ? printable(file) : file);
  for (const char* name : {"Cluster", "ClusterId", "+ClusterId"})
    macros.provide(name, cluster_number(node.is_alone ? 1 : node.cluster));
  macros.provide("JobId", "$(ClusterId).$(ProcId)");
  if (node.is_alone) return;

  for (const char* name : {"JOB", "NODE_NAME"}) macros.provide(name, node.name);
  macros.provide("+DAGNodeName", '"' + node.name + '"');
  if (node.parent_names) {
    macros.provide("DAG_PARENT_NAMES", *node.parent_names);
    macros.provide("+DAGParentNodeNames", '"' + *node.parent_names + '"');
  }
  for (const char* name : {"DAGManJobId", "+DAGManJobId"}) macros.provide(name, cluster_number(0));
  macros.provide("RETRY", runtime_number(retry_number));
  macros.provide("FAILED_COUNT", runtime_number(failed_count));
  macros.provide("DAG_STATUS", runtime_number(dag_status));
}

std::string script_text(const std::optional<DagScript>& script, const DagNode& node, Notes& notes) {
  if (!script || node.done) return {};
  std::string text = quoted_word(path_of_program(script->words.front()));
  for (const std::string& word : std::span(script->words).subspan(1))
    text += ' ' + word_with_numbers(script_argument(word, node, script->where, notes));
  if (!script->debug_file.empty()) {
    text += fmt::format(" {}>>{}{}", script->debug_streams == "stderr" ? "2" : "",
                        quoted_word(script->debug_file), script->debug_streams == "all" ? " 2>&1" : "");
  }
  if (!script->defer_on) return text;
  return fmt::format("(while {}; status=$?; [ $status = {} ]; do sleep {}; done; exit $status)", text,
                     *script->defer_on, script->defer_seconds);
}

std::string skip_mark(const DagNode& node) {
  return fmt::format(".pre-skip-{}", node.cluster);
}

void add_skipping(const DagNode& node, std::string& pre, std::vector<Batch>& batches, std::string& post) {
  const std::string mark = skip_mark(node);
  pre = fmt::format("rm -f {0}\n{1}\nstatus=$?\n[ $status = {2} ] || exit $status\n: >{0}", mark, pre,
                    node.pre_skip.value_or(0));
  for (Batch& batch : batches)
    batch.task.command = fmt::format("[ ! -e {} ] || exit 0\n{}", mark, batch.task.command);
  post =
      fmt::format("[ ! -e {0} ] || exec rm {0}\n{1}", mark, post.empty() ? "exit $((BLOMERS_EXIT))" : post);
}

}  // namespace blomers::foreign
