#include "scheduler/formats/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/text.hpp"
#include "scheduler/formats/fields.hpp"
#include "scheduler/formats/task_reader.hpp"

namespace blomers::formats {
namespace {

/// A dependency counts as the smaller of its two tasks' counts, which is what it costs the planner.
constexpr std::int64_t max_dependencies = 20'000'000;

/// "+10m", "now" or ISO 8601, to the millisecond, which is what the stored form keeps.
Timestamp parse_moment(std::string_view text, Timestamp now) {
  const std::string_view plain = trim(text);
  if (plain.find('/') != std::string_view::npos) {
    throw InputError(in_quotes(text) + " is not a time: write it like +10m or 2027-01-31T18:00:00Z");
  }
  Timestamp moment = now;
  if (plain.size() >= 8 && plain.find_first_not_of("0123456789") >= 4 &&
      plain.find_first_of("-T") != std::string_view::npos) {
    moment = parse_timestamp(plain);
  } else if (!equals_ignoring_case(plain, "now")) {
    if (plain.find(':') != std::string_view::npos && !plain.starts_with('+')) {
      throw InputError(in_quotes(text) + " has no date: write it like +10m or 2027-01-31T18:00:00Z");
    }
    moment += parse_duration(plain);
  }
  constexpr double year_9999 = 253'370'764'800;
  if (unix_seconds(moment) < 0 || unix_seconds(moment) >= year_9999) {
    throw InputError(in_quotes(text) + " is not between the years 1970 and 9999");
  }
  return from_unix_seconds(std::round(unix_seconds(moment) * 1000) / 1000);
}

/// Resolves what a job's tasks say of each other, and refuses what cannot be.
class TaskGraph {
 public:
  TaskGraph(const Document& document, model::Job& job, const std::vector<std::size_t>& offsets)
      : document_(document),
        job_(job),
        offsets_(offsets),
        positions_(job.tasks.size()),
        slots_(job.tasks.size()) {
    for (int task = 0; task < std::ssize(job.tasks); ++task) {
      const auto [first, added] = positions_.emplace(job.tasks[task].name, task);
      if (added) continue;
      refuse(task, fmt::format("the name is repeated; it was first used on line {}",
                               document.line(offsets[first->second])));
    }
    for (int task = 0; task < std::ssize(job.tasks); ++task) {
      if (const model::Task* const whole = copied_task(job.tasks[task].name)) {
        refuse(task, fmt::format("the name is repeated by the copies of {}", in_quotes(whole->name)));
      }
    }
  }

  int position(std::string_view name) const { return positions_.at(name); }

  void link(int task, const Mention& mention) {
    const std::string_view whole = trim(mention.names.value);
    if (positions_.contains(whole) || mention.data) return link_one(task, whole, mention);
    for (const std::string_view word : split(whole)) {
      for (const std::string_view name : split(word, positions_.contains(word) ? "" : ","))
        link_one(task, name, mention);
    }
  }

  void refuse_cycles() const {
    std::vector<bool> ordered(job_.tasks.size());
    for (const int task : model::precedence_order(job_)) ordered[task] = true;
    const auto stuck = std::find(ordered.begin(), ordered.end(), false);
    if (stuck == ordered.end()) return;

    // Each task that could not be ordered waits for another such, so following them must come round.
    const auto next = [&](int task) {
      return position(std::ranges::find_if(job_.tasks[task].after, [&](const model::Dependency& dependency) {
                        return !ordered[position(dependency.task)];
                      })->task);
    };
    std::vector<bool> seen(job_.tasks.size());
    int first = static_cast<int>(stuck - ordered.begin());
    for (; !seen[first]; first = next(first)) seen[first] = true;
    std::string cycle = in_quotes(job_.tasks[first].name);
    int shown = 0;
    for (int task = next(first); task != first && ++shown <= 10; task = next(task)) {
      cycle += shown < 10 ? " after " + in_quotes(job_.tasks[task].name) : " after ...";
    }
    refuse(first, fmt::format("it is in a cycle: {} after {}", cycle, in_quotes(job_.tasks[first].name)));
  }

 private:
  /// The task that has copies with names such as this one, if there is one.
  const model::Task* copied_task(std::string_view name) const {
    const std::string_view base = model::base_name(name);
    if (base.size() == name.size() || !positions_.contains(base)) return nullptr;
    const model::Task& task = job_.tasks[position(base)];
    return task.count || task.division ? &task : nullptr;
  }

  void link_one(int task, std::string_view name, const Mention& mention) {
    const auto found = positions_.find(name);
    if (found == positions_.end()) refuse_missing(task, name, mention.names.offset);
    std::vector<model::Dependency>& after = job_.tasks[task].after;
    std::size_t& slot = slots_[found->second];
    if (slot >= after.size() || after[slot].task != name) {
      slot = after.size();
      after.push_back({std::string(name)});
    }
    if (!mention.data) return;
    if (after[slot].data)
      document_.refuse(mention.names.offset,
                       fmt::format("the input from {} is given twice", in_quotes(name)));
    after[slot].data = mention.data;
  }

  [[noreturn]] void refuse_missing(int task, std::string_view name, std::size_t offset) const {
    std::vector<std::string_view> known;
    for (const model::Task& other : job_.tasks) {
      if (&other != &job_.tasks[task]) known.emplace_back(other.name);
    }
    const std::string hint = copied_task(name)
                                 ? "; a task waits for all the copies of another, so leave the index out"
                                 : did_you_mean(name, known);
    document_.refuse(
        offset, fmt::format("task {}: its predecessor {} is missing from job {}{}",
                            in_quotes(job_.tasks[task].name), in_quotes(name), in_quotes(job_.name), hint));
  }

  [[noreturn]] void refuse(int task, const std::string& cause) const {
    document_.refuse(offsets_[task], fmt::format("task {}: {}", in_quotes(job_.tasks[task].name), cause));
  }

  const Document& document_;
  model::Job& job_;
  const std::vector<std::size_t>& offsets_;
  std::unordered_map<std::string_view, int> positions_;
  std::vector<std::size_t> slots_;  ///< where each task last went in an `after`, to find repeats at once
};

class JobFileReader {
 public:
  JobFileReader(const Document& document, Timestamp now) : document_(document), now_(now) {}

  std::vector<model::Job> read() && {
    const Element& root = document_.root();
    check_version(document_, root);
    const auto has = [&](std::string_view name) {
      return std::ranges::any_of(root.children,
                                 [&](const Element& child) { return is_named(child.name, name); });
    };
    if (equals_ignoring_case(root.name, "job") || (root.name.empty() && has("task"))) {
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
                        {"name", "user", "priority", "start", "deadline", "version"}, {"task"});
    const auto moment = [&](std::string_view text) { return parse_moment(text, now_); };
    model::Job job{.name = fields.require("name", parse_name),
                   .user = fields.read("user", parse_name).value_or(""),
                   .priority = fields.read("priority", Count{-1'000'000, 1'000'000}).value_or(0),
                   .start = fields.read("start", moment),
                   .deadline = fields.read("deadline", moment)};
    if (job.start && job.deadline && *job.deadline < *job.start) {
      fields.refuse(*fields.find("deadline"), "it is before the start; relative times both count from now");
    }
    if (const auto [first, added] = job_offsets_.emplace(job.name, element.offset); !added) {
      fields.refuse(
          fmt::format("the name is repeated; it was first used on line {}", document_.line(first->second)));
    }
    add_tasks(fields, job);
    if (job.tasks.empty()) fields.refuse("it has no tasks");
    jobs_.push_back(std::move(job));
  }

  void add_tasks(const Fields& fields, model::Job& job) {
    std::vector<std::size_t> offsets;
    std::vector<std::vector<Mention>> mentions;
    std::vector<int> copies;
    job.tasks.reserve(std::ranges::distance(fields.parts("task")));
    for (const Element& element : fields.parts("task")) {
      offsets.push_back(element.offset);
      job.tasks.push_back(read_task(document_, element, mentions.emplace_back()));
      copies.push_back(count_copies(job.tasks.back(), element.offset));
    }
    TaskGraph graph(document_, job, offsets);
    for (int task = 0; task < std::ssize(job.tasks); ++task) {
      for (const Mention& mention : mentions[task]) graph.link(task, mention);
      for (const model::Dependency& dependency : job.tasks[task].after) {
        dependencies_ += std::min(copies[task], copies[graph.position(dependency.task)]);
      }
      if (dependencies_ <= max_dependencies) continue;
      document_.refuse(offsets[task],
                       fmt::format("the file passes the limit of {} dependencies", max_dependencies));
    }
    graph.refuse_cycles();
  }

  /// Work whose chunks will follow the pool's size counts as on the largest pool.
  int count_copies(const model::Task& task, std::size_t offset) {
    int copies = task.count.value_or(1);
    if (std::optional<model::Division> division = task.division) {
      if (division->workers == 0) division->workers = model::max_workers;
      copies = static_cast<int>(model::chunk_sizes(*division).size());
    }
    tasks_ += copies;
    if (tasks_ <= model::max_tasks) return copies;
    document_.refuse(
        offset, fmt::format("task {}: the file passes the limit of {} tasks, counting copies and chunks{}",
                            in_quotes(task.name), model::max_tasks,
                            task.division ? "; give a larger chunk, or fewer workers" : ""));
  }

  const Document& document_;
  Timestamp now_;
  std::vector<model::Job> jobs_;
  std::unordered_map<std::string, std::size_t> job_offsets_;
  std::int64_t tasks_ = 0;
  std::int64_t dependencies_ = 0;
};

}  // namespace

std::vector<model::Job> read_jobs(std::string_view text, const std::string& file, Timestamp now) {
  const Document document(text, file);
  return JobFileReader(document, now).read();
}

}  // namespace blomers::formats
