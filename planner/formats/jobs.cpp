#include "planner/formats/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"
#include "planner/formats/fields.hpp"
#include "planner/formats/job_options.hpp"
#include "planner/formats/loops.hpp"
#include "planner/formats/task_graph.hpp"
#include "planner/formats/times.hpp"

namespace blomers::formats {
namespace {

model::ServiceClass parse_class(std::string_view text) {
  return static_cast<model::ServiceClass>(parse_choice(text, class_names));
}

/// The bytes of all the values under an element.
std::int64_t written_size(const Element& element) {
  std::int64_t size = std::ssize(element.text);
  for (const Attribute& attribute : element.attributes) size += std::ssize(attribute.value) + 16;
  for (const Element& child : element.children) size += written_size(child);
  return size;
}

/// A job whose tasks are being read.
struct PartialJob {
  model::Job job;
  std::vector<std::size_t> offsets;
  std::vector<std::vector<TaskReference>> references;
  std::vector<Loop> loops;
};

class JobFileReader {
 public:
  JobFileReader(const Document& document, Timestamp now, const FileFinder& finder)
      : document_(document), now_(now), finder_(finder) {}

  std::vector<model::Job> read() && {
    const Element& root = document_.root();
    check_version(document_, root);
    const auto has = [&](std::string_view name) {
      return std::ranges::any_of(root.children,
                                 [&](const Element& child) { return is_named(child.name, name); });
    };
    if (equals_ignoring_case(root.name, "job") || (root.name.empty() && (has("task") || has("loop")))) {
      add_job(root);
      return std::move(jobs_);
    }
    if (!root.name.empty() && !is_named(root.name, "job")) {
      document_.refuse(root.offset, fmt::format("this is not a job file: its root is {}, not \"jobs\"",
                                                in_quotes(root.name)));
    }
    const Fields fields(document_, root, "job file", {"version", "$schema"}, {"job"});
    for (const Element& element : fields.parts("job")) add_job(element);
    if (jobs_.empty()) fields.refuse("it has no jobs");
    return std::move(jobs_);
  }

 private:
  void add_job(const Element& element) {
    check_version(document_, element);
    const Fields fields(document_, element, "job",
                        {"name", "user", "priority", "start", "deadline", "directory", "class", "stay",
                         "max-running", "umask", "complete-env", "after-any", "singleton", "hold", "version"},
                        {"task", "loop", "env", "after", "notify", "label"});
    const auto moment = [&](std::string_view text) { return parse_time(text, now_); };
    PartialJob partial{
        {.name = fields.require("name", parse_name),
         .user = fields.read("user", parse_name).value_or(""),
         .priority = fields.read("priority", Count{-model::max_priority, model::max_priority}).value_or(0),
         .start = fields.read("start", moment),
         .deadline = fields.read("deadline", moment),
         .directory = fields.read("directory", parse_text).value_or(""),
         .service_class = fields.read("class", parse_class).value_or(model::ServiceClass::standard),
         .stay = fields.read("stay", parse_bool).value_or(false)}};
    model::Job& job = partial.job;
    job.max_running = fields.read("max-running", Count{1, model::max_tasks}).value_or(0);
    read_job_options(document_, fields, job);
    if (job.service_class == model::ServiceClass::guaranteed && !job.deadline)
      fields.refuse(*fields.find("class"), "a guaranteed job needs a deadline");
    if (job.start && job.deadline && *job.deadline < *job.start) {
      fields.refuse(*fields.find("deadline"), "it is before the start; relative times both count from now");
    }
    if (const auto [first, added] = job_offsets_.emplace(job.name, element.offset); !added) {
      fields.refuse(
          fmt::format("the name is repeated; it was first used on line {}", document_.line(first->second)));
    }
    job.tasks.reserve(element.children.size());
    for (const Element& child : element.children) {
      if (is_named(child.name, "loop")) {
        add_loop(child, partial);
      } else if (is_named(child.name, "label")) {
        add_label(child, job);
      } else if (is_named(child.name, "task")) {
        add_task(child, partial, 1);
      }
    }
    if (job.tasks.empty()) fields.refuse("it has no tasks");
    link_tasks(partial);
    jobs_.push_back(std::move(job));
  }

  void add_task(const Element& element, PartialJob& partial, int rounds) {
    partial.offsets.push_back(element.offset);
    const model::Task& task = partial.job.tasks.emplace_back(
        read_task(document_, element, partial.references.emplace_back(), finder_, partial.job.directory));
    tasks_ += std::int64_t{rounds} * most_copies(task);
    if (tasks_ <= model::max_tasks) return;
    document_.refuse(
        element.offset,
        fmt::format("task {}: the file passes the limit of {} tasks, counting copies and chunks{}",
                    in_quotes(task.name), model::max_tasks,
                    task.division ? "; give a larger chunk, or fewer workers" : ""));
  }

  void add_label(const Element& element, model::Job& job) const {
    constexpr std::size_t most_labels = 100;
    const Fields fields(document_, element, "label", {"name", "value"});
    if (!job.labels.emplace(fields.require("name", parse_name), fields.require("value", parse_shell_text))
             .second)
      fields.refuse("the name is repeated");
    if (job.labels.size() > most_labels) fields.refuse(fmt::format("a job may have at most {}", most_labels));
  }

  void add_loop(const Element& element, PartialJob& partial) {
    const Fields fields(document_, element, "loop", {"max", "until"}, {"task"});
    Loop loop{partial.job.tasks.size(), 0, fields.require("max", Count{1, 1000}),
              std::string(trim(fields.require("until", parse_name))), element.offset};
    unrolled_size_ += loop.rounds * written_size(element);
    if (unrolled_size_ > max_input_size.count) {
      fields.refuse(
          fmt::format("with all its rounds the file passes the limit of {}", format_bytes(max_input_size)));
    }
    for (const Element& task : element.children) add_task(task, partial, loop.rounds);
    loop.end = partial.job.tasks.size();
    partial.loops.push_back(std::move(loop));
  }

  void link_tasks(PartialJob& partial) {
    model::Job& job = partial.job;
    std::optional<TaskGraph> graph(std::in_place, document_, job, partial.offsets);
    for (int task = 0; task < std::ssize(job.tasks); ++task) {
      for (const TaskReference& reference : partial.references[task]) graph->link(task, reference);
      // An input with no condition comes last, but the stored form lists it under "after".
      if (partial.references[task].size() > 1)
        std::ranges::stable_sort(job.tasks[task].after, {}, &model::Dependency::on);
    }
    graph->refuse_cycles();
    if (!partial.loops.empty()) {
      unroll_loops(document_, partial.loops, job, partial.offsets);
      graph.emplace(document_, job, partial.offsets).refuse_cycles();
    }
    std::vector<int> copies(job.tasks.size());
    std::ranges::transform(job.tasks, copies.begin(), most_copies);
    for (int task = 0; task < std::ssize(job.tasks); ++task) {
      for (const model::Dependency& dependency : job.tasks[task].after) {
        dependencies_ += std::min(copies[task], copies[graph->position(dependency.task)]);
      }
      if (dependencies_ <= max_dependencies) continue;
      document_.refuse(partial.offsets[task],
                       fmt::format("the file passes the limit of {} dependencies", max_dependencies));
    }
  }

  /// Work whose chunks will follow the pool's size counts as on the largest pool.
  static int most_copies(const model::Task& task) {
    std::optional<model::Division> division = task.division;
    if (!division) return task.count.value_or(1);
    if (division->workers == 0) division->workers = model::max_workers;
    return static_cast<int>(model::chunk_sizes(*division).size());
  }

  const Document& document_;
  Timestamp now_;
  const FileFinder& finder_;
  std::vector<model::Job> jobs_;
  std::unordered_map<std::string, std::size_t> job_offsets_;
  std::int64_t tasks_ = 0;
  std::int64_t dependencies_ = 0;
  std::int64_t unrolled_size_ = 0;
};

}  // namespace

std::vector<model::Job> read_jobs(std::string_view text, const std::string& file, Timestamp now,
                                  const FileFinder& finder) {
  return read_jobs(Document(text, file), now, finder);
}

std::vector<model::Job> read_jobs(const Document& document, Timestamp now, const FileFinder& finder) {
  return JobFileReader(document, now, finder).read();
}

}  // namespace blomers::formats
