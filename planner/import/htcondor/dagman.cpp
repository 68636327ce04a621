// Turns the nodes of a DAG into tasks.
#include <fmt/format.h>

#include <utility>

#include "core/text.hpp"
#include "planner/formats/fields.hpp"
#include "planner/import/htcondor/dag.hpp"
#include "planner/import/htcondor/htcondor.hpp"
#include "planner/import/htcondor/submit_command.hpp"
#include "planner/import/workflow/shell_text.hpp"
#include "planner/import/workflow/workflow.hpp"

namespace blomers::foreign {
namespace {

// In the shell's arithmetic, over what the dispatcher sets.
constexpr std::string_view retry_number = "BLOMERS_TRY-1";
constexpr std::string_view failed_count = "BLOMERS_FAILED";
constexpr std::string_view dag_status = "2*(BLOMERS_FAILED>0)";

/// The tasks of one node that others are linked to.
struct NodeTasks {
  std::vector<int> first;
  std::vector<int> last;
};

Batch empty_batch() {
  return {{.command = "true"}, Seconds{0}};
}

class DagmanReader {
 public:
  DagmanReader(const Dag& dag, const std::string& file, CondorFiles& files)
      : dag_(dag), files_(files), workflow_("", file, files.notes()) {}

  model::Job read() && {
    std::vector<NodeTasks> tasks;
    tasks.reserve(dag_.nodes.size());
    for (const DagNode& node : dag_.nodes) tasks.push_back(add_node(node));
    for (std::size_t number = 0; number < tasks.size(); ++number) {
      for (const int parent : dag_.nodes[number].parents) link(tasks[parent].last, tasks[number].first);
      for (const int other : dag_.nodes[number].after_end_of)
        link(tasks[other].last, tasks[number].first, Workflow::On::end);
    }
    for (const auto& [category, most] : dag_.max_jobs) {
      if (most > 0) workflow_.throttle(categories_[category], most);
    }
    model::Job job = std::move(workflow_).finish();
    job.directory = formats::parse_text(files_.base().string());
    return job;
  }

 private:
  int cluster_of(const DagNode& node) const { return static_cast<int>(&node - dag_.nodes.data()) + 1; }

  void link(const std::vector<int>& parents, const std::vector<int>& waiting,
            Workflow::On on = Workflow::On::success) {
    for (const int task : waiting) {
      for (const int parent : parents) workflow_.link(parent, task, on);
    }
  }

  std::vector<Batch> batches_of(const DagNode& node) {
    if (node.noop || node.done) return {empty_batch()};
    Submission submission = node.submission;
    submission.assignments = node.assignments;
    if (!node.submit_file.empty() && !submission.is_inline)
      submission.lines = files_.open(submission.folder / node.submit_file, submission.where);
    std::vector<std::string_view> parents;
    parents.reserve(node.parents.size());
    for (const int parent : node.parents) parents.emplace_back(dag_.nodes[parent].name);
    Macros macros(files_);
    for (const char* name : {"JOB", "NODE_NAME", "+DAGNodeName"}) macros.provide(name, node.name);
    for (const char* name : {"Cluster", "ClusterId", "+ClusterId"})
      macros.provide(name, std::to_string(cluster_of(node)));
    for (const char* name : {"DAG_PARENT_NAMES", "+DAGParentNodeNames"})
      macros.provide(name, fmt::format("{}", fmt::join(parents, ",")));
    macros.provide("RETRY", runtime_number(retry_number));
    macros.provide("FAILED_COUNT", runtime_number(failed_count));
    macros.provide("DAG_STATUS", runtime_number(dag_status));
    return queue_batches(submission, macros, files_);
  }

  /// A macro counts only as a whole argument.
  std::string script_argument(const std::string& word, const DagNode& node, const Location& where) const {
    const std::string name = to_lower(word);
    if (name == "$job" || name == "$node") return node.name;
    if (name == "$retry") return runtime_number(retry_number);
    if (name == "$max_retries") return std::to_string(node.retries);
    if (name == "$return") return runtime_number("BLOMERS_EXIT");
    if (name == "$pre_script_return") return node.pre ? "0" : "-1";
    if (name == "$jobid") return fmt::format("{}.0", cluster_of(node));
    if (name == "$failed_count") return runtime_number(failed_count);
    if (name == "$dag_status") return runtime_number(dag_status);
    if (word.starts_with('$'))
      files_.notes().add(where, in_quotes(word) + " is not supported, and stays as it is");
    return word;
  }

  std::string script_text(const std::optional<DagScript>& script, const DagNode& node) const {
    if (!script || node.done) return {};
    std::string text = literal_word(path_of_program(script->words.front()));
    for (const std::string& word : std::span(script->words).subspan(1))
      text += ' ' + word_with_numbers(script_argument(word, node, script->where));
    if (!script->debug_file.empty()) {
      text += fmt::format(" {}>>{}{}", script->debug_streams == "stderr" ? "2" : "",
                          literal_word(script->debug_file), script->debug_streams == "all" ? " 2>&1" : "");
    }
    if (!script->defer_on) return text;
    return fmt::format("(while {}; status=$?; [ $status = {} ]; do sleep {}; done; exit $status)", text,
                       *script->defer_on, script->defer_seconds);
  }

  /// PRE_SKIP: the PRE script leaves a mark, at which the command and the POST script do nothing.
  static void add_skipping(const DagNode& node, int cluster, std::string& pre, std::vector<Batch>& batches,
                           std::string& post) {
    const std::string mark = fmt::format(".pre-skip-{}", cluster);
    pre = fmt::format("rm -f {0}\n{1}\nstatus=$?\n[ $status = {2} ] || exit $status\n: >{0}", mark, pre,
                      *node.pre_skip);
    for (Batch& batch : batches)
      batch.task.command = fmt::format("[ ! -e {} ] || exit 0\n{}", mark, batch.task.command);
    post =
        fmt::format("[ ! -e {0} ] || exec rm {0}\n{1}", mark, post.empty() ? "exit $((BLOMERS_EXIT))" : post);
  }

  int add_task(Batch batch, std::string name, const DagNode& node) {
    batch.task.name = std::move(name);
    model::Execution& execution = batch.task.execution;
    execution.directory = node.submission.folder;
    execution.retries = std::max(execution.retries, node.retries);
    execution.backoff = Seconds{0};
    execution.no_retry_exit = node.no_retry_exit;
    return workflow_.add(std::move(batch.task), batch.estimate, node.submission.where,
                         batch.priority + node.priority);
  }

  /// A node of one process is one task. With more, its scripts become tasks, since each must run once.
  NodeTasks add_node(const DagNode& node) {
    std::vector<Batch> batches = batches_of(node);
    std::string pre = script_text(node.pre, node);
    std::string post = script_text(node.post, node);
    if (node.pre_skip && !pre.empty()) add_skipping(node, cluster_of(node), pre, batches, post);
    if (batches.size() == 1 && !batches[0].task.count) {
      batches[0].task.execution.pre = std::exchange(pre, {});
      batches[0].task.execution.post = std::exchange(post, {});
    }
    std::vector<int> processes;
    processes.reserve(batches.size());
    for (Batch& batch : batches)
      processes.push_back(
          add_task(std::move(batch),
                   batches.size() > 1 ? fmt::format("{}.{}", node.name, processes.size()) : node.name, node));
    if (!node.category.empty()) std::ranges::copy(processes, std::back_inserter(categories_[node.category]));
    NodeTasks tasks{processes, processes};
    if (!pre.empty()) {
      Batch before = empty_batch();
      before.task.execution.pre = pre;
      link(tasks.first = {add_task(std::move(before), node.name + "+pre", node)}, processes);
    }
    if (!post.empty()) {
      if (node.post)
        files_.notes().add(
            node.post->where,
            "the POST script of a node with several processes runs only if they all succeeded");
      Batch after = empty_batch();
      after.task.execution.post = post;
      link(processes, tasks.last = {add_task(std::move(after), node.name + "+post", node)});
    }
    return tasks;
  }

  const Dag& dag_;
  CondorFiles& files_;
  Workflow workflow_;
  std::map<std::string, std::vector<int>> categories_;
};

}  // namespace

model::Job read_dagman(std::string_view text, const std::string& file, const ImportContext& context,
                       Notes& notes) {
  if (context.read(file + ".rescue001"))
    notes.add({file}, "its rescue DAG is not read: INCLUDE that file to pass over the nodes that are done");
  CondorFiles files(file, context, notes);
  const Lines lines = lines_of(text, file);
  return DagmanReader(parse_dag(lines, files), file, files).read();
}

model::Job read_submit_file(std::string_view text, const std::string& file, const ImportContext& context,
                            Notes& notes) {
  CondorFiles files(file, context, notes);
  const Lines lines = lines_of(text, file);
  return DagmanReader({{{.name = "main", .submission = {lines, {file}}}}}, file, files).read();
}

}  // namespace blomers::foreign
