// Turns the nodes of a DAG into tasks.
#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"
#include "planner/formats/fields.hpp"
#include "planner/import/htcondor/dag.hpp"
#include "planner/import/htcondor/htcondor.hpp"
#include "planner/import/htcondor/node_source.hpp"
#include "planner/import/htcondor/node_text.hpp"
#include "planner/import/workflow/workflow.hpp"
#include "planner/model/variables/task_source.hpp"

namespace blomers::foreign {
namespace {

/// What DAGMan itself passes on from the environment of its submission.
constexpr const char* dagman_variables = "PATH PYTHONPATH PERL* PEGASUS_* TZ LANG LC_ALL";

/// The tasks of one node that others are linked to.
struct NodeTasks {
  std::vector<int> first;
  std::vector<int> last;
};

Batch empty_batch() {
  return {{.command = "true"}, Seconds{0}};
}

/// Stands for a node that cannot be read yet. A dispatcher reads the node, and never runs this.
Batch unread_batch() {
  return {{.command = "echo 'blomers: only a newer dispatcher can read the files of this node' >&2; exit 1"}};
}

/// What a node's files say.
struct NodeBody {
  std::vector<Batch> batches;
  std::optional<Dag> sub_dag;
  Sources sources;

  bool is_one_process() const { return batches.size() == 1 && !batches[0].task.count; }
};

NodeBody read_body(const DagNode& node, CondorFiles& files) {
  if (node.noop || node.done) return {{empty_batch()}};
  files.take_sources();
  NodeBody body;
  Submission submission = node.submission;
  submission.assignments = node.assignments;
  const std::filesystem::path path = submission.folder / node.submit_file;
  if (node.is_sub_dag) {
    body.sub_dag = parse_dag(files.open(path, submission.where), files, &node);
    if (body.sub_dag->nodes.empty()) body = {{empty_batch()}};
  } else {
    if (!submission.is_inline) submission.lines = files.open(path, submission.where);
    submission.is_inline &= !node.is_alone;  // a file must have a queue statement
    Macros macros(files, submission.folder);
    provide_macros(macros, node, files.now());
    body.batches = queue_batches(submission, macros, files);
  }
  body.sources = files.take_sources();
  return body;
}

/// A node that something comes before is read twice: now, for the plan, and again when it is ready. Its
/// first task, the reader, carries what the dispatcher needs for that.
class DagmanReader {
 public:
  DagmanReader(const std::string& name, const std::string& file, std::uint64_t digest, CondorFiles& files)
      : files_(files), workflow_(name, file, files.notes()), digest_(digest) {}

  model::Job read(const Dag& dag) && {
    add_dag(dag, false, 0);
    return std::move(*this).finish();
  }

  /// For the second reading. The reader's own command is over, so all of `body` becomes further tasks.
  model::Job read_again(const DagNode& node, NodeBody body, const std::string& reader) && {
    add_tasks(node, std::move(body), {.reader = reader, .is_preceded = true, .is_checked = true});
    return std::move(*this).finish();
  }

 private:
  struct Treatment {
    std::string reader;  ///< the name of a task that must come before the node's processes; may be empty
    bool is_preceded = false;
    bool is_checked = false;  ///< whether it is read again
    bool is_unread = false;   ///< its one task only stands for it, and is the reader
  };

  model::Job finish() && {
    for (const auto& [category, most] : max_jobs_) {
      if (most > 0) workflow_.throttle(categories_[category], most);
    }
    model::Job job = std::move(workflow_).finish();
    job.directory = formats::parse_text(files_.base().string());
    job.stay = may_grow_;  // another site would not take new tasks
    std::vector<model::Variable> variables;
    variables.reserve(files_.exported().size());
    for (const auto& [name, value] : files_.exported())
      variables.push_back({name, formats::parse_text(value)});
    job.environment = {std::move(variables), false};
    return job;
  }

  void link(const std::vector<int>& parents, const std::vector<int>& waiting,
            Workflow::On on = Workflow::On::success) {
    for (const int task : waiting) {
      for (const int parent : parents) workflow_.link(parent, task, on);
    }
  }

  /// `preceded` says whether anything runs before the DAG's first nodes.
  NodeTasks add_dag(const Dag& dag, bool preceded, int priority) {
    std::vector<NodeTasks> tasks;
    tasks.reserve(dag.nodes.size());
    for (DagNode node : dag.nodes) {
      node.priority = static_cast<int>(
          std::clamp<std::int64_t>(std::int64_t{node.priority} + priority, INT_MIN, INT_MAX));
      tasks.push_back(
          add_node(node, preceded || node.pre || !node.parents.empty() || !node.after_end_of.empty()));
    }
    for (std::size_t number = 0; number < tasks.size(); ++number) {
      for (const int parent : dag.nodes[number].parents) link(tasks[parent].last, tasks[number].first);
      for (const int other : dag.nodes[number].after_end_of)
        link(tasks[other].last, tasks[number].first, Workflow::On::end);
    }
    max_jobs_.insert(dag.max_jobs.begin(), dag.max_jobs.end());
    NodeTasks ends;
    for (const int node : dag.first) std::ranges::copy(tasks[node].first, std::back_inserter(ends.first));
    for (const int node : dag.last) std::ranges::copy(tasks[node].last, std::back_inserter(ends.last));
    return ends;
  }

  NodeTasks add_node(const DagNode& node, bool may_change) {
    std::optional<NodeBody> body = read_if_possible(node, may_change);
    if (!body) {
      may_grow_ = true;
      // It has the name that it would have if the files were there, so that a corrected retry finds it again.
      return add_tasks(
          node, {{unread_batch()}, {}, {.variables = files_.variables_matching(dagman_variables)}},
          {.reader = files_.will_run() ? node.name + "+pre" : "", .is_checked = true, .is_unread = true});
    }
    const bool is_checked = may_change && files_.will_run() && body->sources.digest != 0;
    may_grow_ |= is_checked && (body->sub_dag || body->sources.has_lists);
    const bool needs_reader = is_checked && !body->is_one_process();
    return add_tasks(node, *std::move(body),
                     {.reader = needs_reader ? node.name + "+pre" : "",
                      .is_preceded = may_change,
                      .is_checked = is_checked});
  }

  /// Nothing if the node can be read only when it is ready.
  std::optional<NodeBody> read_if_possible(const DagNode& node, bool may_change) {
    if (node.is_sub_dag && !node.noop && !node.done) {
      // Whether it is skipped, or how often it goes on to name itself, only running it can tell.
      const bool recurs = std::ranges::count(open_sub_dags_, path_of(node)) > 0;
      if (may_change && (recurs || (node.pre_skip && files_.will_run()))) return std::nullopt;
      if (recurs || std::ssize(open_sub_dags_) == CondorFiles::max_depth)
        throw InputError(node.submission.where, "files include one another without end");
    }
    const auto note = [&](const MissingInput& missing) {
      files_.notes().add(missing.where(), missing.cause() + "; it is read again when its node is ready");
      return std::nullopt;
    };
    try {
      return read_body(node, files_);
    } catch (const CommandInput& missing) {
      return files_.will_run() ? std::nullopt : note(missing);
    } catch (const MissingInput& missing) {
      if (!may_change) throw;
      return note(missing);
    }
  }

  static std::filesystem::path path_of(const DagNode& node) {
    return (node.submission.folder / node.submit_file).lexically_normal();
  }

  /// A node of one process is one task. With more, its scripts become tasks, since each must run once.
  NodeTasks add_tasks(const DagNode& node, NodeBody body, Treatment treatment) {
    std::string pre = script_text(node.pre, node, files_.notes());
    std::string post = script_text(node.post, node, files_.notes());
    if (node.pre_skip && !pre.empty()) add_skipping(node, pre, body.batches, post);
    if (treatment.is_unread || (body.is_one_process() && treatment.reader.empty())) {
      const std::string& name = treatment.reader.empty() ? node.name : treatment.reader;
      Batch& only = body.batches[0];
      only.task.execution.pre = std::move(pre);
      only.task.execution.post = std::move(post);
      if (treatment.is_checked) add_source(only.task, node, body, name, 0);
      const std::vector<int> alone{add_process(std::move(only), name, node)};
      return {alone, alone};
    }
    if (body.is_one_process()) body.batches[0].task.execution.post = std::exchange(post, {});
    if (treatment.reader.empty() && !pre.empty()) treatment.reader = node.name + "+pre";
    const bool numbered = body.batches.size() > 1 || treatment.reader == node.name;
    std::vector<int> reader;
    if (!treatment.reader.empty()) {
      Batch before = empty_batch();
      before.task.execution.pre = std::move(pre);
      if (treatment.is_checked)
        add_source(before.task, node, body, treatment.reader,
                   numbered ? static_cast<int>(body.batches.size()) : 0);
      reader = {add_task(std::move(before), treatment.reader, node)};
    }
    NodeTasks tasks = body.sub_dag ? add_sub_dag(node, *body.sub_dag, treatment.is_preceded)
                                   : add_processes(node, std::move(body.batches), numbered);
    link(reader, tasks.first);
    if (!reader.empty()) tasks.first = reader;
    if (!post.empty()) tasks.last = {add_post(node, std::move(post), tasks.last)};
    return tasks;
  }

  NodeTasks add_sub_dag(const DagNode& node, const Dag& dag, bool preceded) {
    open_sub_dags_.push_back(path_of(node));
    NodeTasks tasks = add_dag(dag, preceded, node.priority);
    open_sub_dags_.pop_back();
    return tasks;
  }

  NodeTasks add_processes(const DagNode& node, std::vector<Batch> batches, bool numbered) {
    std::vector<int> processes;
    processes.reserve(batches.size());
    for (Batch& batch : batches) {
      if (batch.task.max_running > 0 && batches.size() > 1) batch.task.category = node.name;
      processes.push_back(add_process(
          std::move(batch), numbered ? fmt::format("{}.{}", node.name, processes.size()) : node.name, node));
    }
    return {processes, processes};
  }

  int add_process(Batch batch, std::string name, const DagNode& node) {
    const int task = add_task(std::move(batch), std::move(name), node);
    if (!node.category.empty()) categories_[node.category].push_back(task);
    return task;
  }

  int add_post(const DagNode& node, std::string script, const std::vector<int>& processes) {
    if (node.post) {
      files_.notes().add(
          node.post->where,
          node.is_sub_dag
              ? "the POST script of a sub-DAG runs only if all of it succeeded"
              : "the POST script of a node with several processes runs only if they all succeeded");
    }
    Batch after = empty_batch();
    after.task.execution.post = std::move(script);
    const int task = add_task(std::move(after), node.name + "+post", node);
    link(processes, {task});
    return task;
  }

  int add_task(Batch batch, std::string name, const DagNode& node) {
    batch.task.name = std::move(name);
    model::Execution& execution = batch.task.execution;
    execution.directory = node.submission.folder;
    execution.retries = std::clamp(node.retries, execution.retries, most_retries);
    execution.backoff = Seconds{0};
    if (node.no_retry_exit) execution.no_retry_exit = node.no_retry_exit;
    return workflow_.add(std::move(batch.task), batch.estimate, node.submission.where,
                         batch.priority + node.priority);
  }

  void add_source(model::Task& task, const DagNode& node, const NodeBody& body, const std::string& reader,
                  int numbered_tasks) {
    constexpr std::size_t longest_parent_names = 10'000;
    NodeSource source{node, {}, reader, body.sources, numbered_tasks, digest_};
    if (node.submission.is_inline)
      source.lines.assign(node.submission.lines.begin(), node.submission.lines.end());
    if (node.parent_names && node.parent_names->size() > longest_parent_names)
      source.node.parent_names.reset();
    const std::string text = to_text(source);
    files_.spend(text.size(), node.submission.where);
    task.execution.environment.push_back(
        {std::string(model::source_variable),
         parse_at(node.submission.where, "the node, which is read again when it is ready", text,
                  formats::parse_shell_text)});
  }

  CondorFiles& files_;
  Workflow workflow_;
  std::uint64_t digest_;
  std::map<std::string, std::vector<int>> categories_;
  std::map<std::string, int> max_jobs_;
  std::vector<std::filesystem::path> open_sub_dags_;
  bool may_grow_ = false;
};

}  // namespace

model::Job read_dagman(std::string_view text, const std::string& file, const ImportContext& context,
                       Timestamp now, Notes& notes) {
  if (context.read(file + ".rescue001"))
    notes.add({file}, "its rescue DAG is not read: INCLUDE that file to pass over the nodes that are done");
  CondorFiles files(file, context, now, notes);
  const Lines lines = lines_of(text, file);
  return DagmanReader("", file, hash_of(text), files).read(parse_dag(lines, files));
}

model::Job read_submit_file(std::string_view text, const std::string& file, const ImportContext& context,
                            Timestamp now, Notes& notes) {
  CondorFiles files(file, context, now, notes);
  const Lines lines = lines_of(text, file);
  const DagNode node{
      .name = "main", .submission = {lines, {file}, true}, .submit_file = file, .is_alone = true};
  return DagmanReader("", file, hash_of(text), files).read({{node}});
}

std::optional<RereadNode> reread_node(std::string_view source, const ImportContext& context, Timestamp now,
                                      Notes& notes) {
  NodeSource earlier = node_source_in(source);
  DagNode& node = earlier.node;
  node.submission.lines = earlier.lines;
  const std::filesystem::path& folder = node.submission.folder;
  if (node.pre_skip && context.read(folder / skip_mark(node))) return std::nullopt;
  // The dispatcher may not see the job's folder, or the user may have tidied up after submitting.
  if (earlier.sources.digest != 0 && !node.submission.is_inline && !context.read(folder / node.submit_file))
    return std::nullopt;

  CondorFiles files("", context, now, notes);
  files.assume_variables(earlier.sources.variables);
  NodeBody body = read_body(node, files);
  if (body.sources.digest == earlier.sources.digest) return std::nullopt;
  RereadNode result{DagmanReader(node.name, node.submission.where.file, earlier.workflow, files)
                        .read_again(node, std::move(body), earlier.reader),
                    {node.name, node.name + "+"}};
  for (int number = 0; number < earlier.numbered_tasks; ++number)
    result.replaces.push_back(fmt::format("{}.{}", node.name, number));
  return result;
}

std::uint64_t workflow_digest(std::string_view source) {
  return node_source_in(source).workflow;
}

}  // namespace blomers::foreign
