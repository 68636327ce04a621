#include "planner/import/workflow/workflow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include <utility>

#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/task_graph.hpp"

namespace blomers::foreign {
namespace {

using FileSizes = std::unordered_map<std::string_view, Bytes>;

FileSizes sizes_by_path(const std::vector<model::File>& files) {
  FileSizes sizes;
  for (const model::File& file : files) sizes.emplace(file.path, file.size);
  return sizes;
}

/// By the writer's sizes. It walks the shorter list, since one task may write or read thousands of files.
Bytes shared_size(const FileSizes& written, const FileSizes& read) {
  double sum = 0;
  const bool few_written = written.size() < read.size();
  for (const auto& [path, size] : few_written ? written : read) {
    if ((few_written ? read : written).contains(path)) sum += static_cast<double>(written.at(path).count);
  }
  return whole_bytes(sum);
}

void check_texts(model::Task& task, const Location& where) {
  task.name = trim(parse_at(where, "a task's name", task.name, formats::parse_name));
  for (std::string* script : {&task.command, &task.execution.pre, &task.execution.post})
    *script = trim(parse_at(where, "a command", *script, formats::parse_shell_text));
  if (!task.execution.directory.empty())
    task.execution.directory = parse_at(where, "a directory", task.execution.directory, formats::parse_name);
  for (auto* files : {&task.execution.reads, &task.execution.writes}) {
    for (model::File& file : *files)
      file.path = parse_at(where, "a file's name", file.path, formats::parse_name);
  }
}

}  // namespace

Bytes whole_bytes(double count) {
  return {std::llround(std::min(count, most_bytes))};
}

int whole_count(double count) {
  return std::max(1, static_cast<int>(std::ceil(count)));
}

void set_variable(model::Task& task, std::string_view name, std::string_view text, const Location& where,
                  Notes& notes) {
  try {
    model::Variable variable{formats::parse_variable_name(name), formats::parse_shell_text(text)};
    std::erase_if(task.execution.environment,
                  [&](const model::Variable& other) { return other.name == name; });
    task.execution.environment.push_back(std::move(variable));
  } catch (const InputError& error) {
    notes.add(where, fmt::format("the variable {} is not set: {}", in_quotes(name), error.cause()));
  }
}

Workflow::Workflow(std::string_view name, const std::string& file, Notes& notes)
    : file_(file), notes_(notes) {
  const std::string stem = file == "-" ? "workflow" : printable(std::filesystem::path(file).stem().string());
  job_.name =
      parse_at({file}, "the job's name", name.empty() ? std::string_view(stem) : name, formats::parse_name);
}

int Workflow::add(model::Task task, std::optional<Seconds> estimate, const Location& where, double priority) {
  check_texts(task, where);
  copies_ += task.count.value_or(1);
  if (copies_ > model::max_tasks)
    throw InputError(where, fmt::format("the file passes the limit of {} tasks", model::max_tasks));
  const auto [first, added] = numbers_.emplace(task.name, entries_.size());
  if (!added) {
    throw InputError(where, fmt::format("the name {} is repeated; it was first used on line {}",
                                        in_quotes(task.name), entries_[first->second].where.line));
  }
  if (!estimate)
    notes_.add({file_}, "a task with no run time is planned as one minute, until its time is learned");
  task.estimate = estimate.value_or(model::assumed_estimate);
  task.estimate_given = estimate.has_value();
  task.max_cores = task.cores;
  const FileSizes written = sizes_by_path(task.execution.writes);
  task.output = shared_size(written, written);
  job_.tasks.push_back(std::move(task));
  entries_.push_back({where, priority});
  return first->second;
}

int Workflow::find(std::string_view name, const Location& where) const {
  const auto found = numbers_.find(std::string(trim(name)));
  if (found == numbers_.end()) throw InputError(where, "there is no task " + in_quotes(name));
  return found->second;
}

void Workflow::link(int parent, int child, On on) {
  links_ += std::min(job_.tasks[parent].count.value_or(1), job_.tasks[child].count.value_or(1));
  if (links_ > formats::max_dependencies)
    throw InputError(entries_[child].where,
                     fmt::format("the file passes the limit of {} dependencies", formats::max_dependencies));
  entries_[child].parents.emplace_back(parent, on);
}

void Workflow::write_links() {
  std::vector<FileSizes> written;
  written.reserve(job_.tasks.size());
  for (const model::Task& task : job_.tasks) written.push_back(sizes_by_path(task.execution.writes));
  std::vector<int> last_child(entries_.size(), -1);
  for (int number = 0; number < std::ssize(entries_); ++number) {
    model::Task& task = job_.tasks[number];
    const auto whole = numbers_.find(std::string(model::base_name(task.name)));
    if (whole != numbers_.end() && whole->second != number && job_.tasks[whole->second].count)
      throw InputError(entries_[number].where,
                       in_quotes(task.name) + " is also the name of a copy of another task");
    const FileSizes read = sizes_by_path(task.execution.reads);
    for (const auto& [parent, on] : entries_[number].parents) {
      if (std::exchange(last_child[parent], number) == number) continue;
      model::Dependency& link =
          task.after.emplace_back(model::Dependency{.task = job_.tasks[parent].name, .on = on});
      if (const Bytes data = shared_size(written[parent], read); data != job_.tasks[parent].output)
        link.data = data;
    }
  }
}

/// Each throttled task waits for the end of the one that is `most` places before it. All throttles follow
/// one order of precedence, so they cannot make a cycle.
void Workflow::write_throttles() {
  std::vector<int> places(entries_.size());
  int place = 0;
  for (const int position : model::precedence_order(job_))
    places[numbers_.at(job_.tasks[position].name)] = place++;
  std::vector<model::Task*> tasks(entries_.size());
  for (model::Task& task : job_.tasks) tasks[numbers_.at(task.name)] = &task;
  for (auto& [members, most] : throttles_) {
    std::ranges::sort(members, {}, [&](int number) { return places[number]; });
    for (std::size_t at = most; at < members.size(); ++at) {
      std::vector<model::Dependency>& after = tasks[members[at]]->after;
      const std::string& ahead = tasks[members[at - most]]->name;
      if (std::ranges::count(after, ahead, &model::Dependency::task) == 0)
        after.push_back({.task = ahead, .on = On::end});
    }
  }
}

std::vector<int> Workflow::order_by_priority() const {
  std::vector<int> order(entries_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](int number) { return entries_[number].priority; });
  return order;
}

model::Job Workflow::finish() && {
  if (entries_.empty()) throw InputError({file_}, "it has no tasks");
  write_links();
  if (const auto cycle = formats::find_cycle(job_))
    throw InputError(entries_[cycle->task].where, "there is a cycle: " + cycle->text);
  std::vector<model::Task> tasks;
  tasks.reserve(entries_.size());
  for (const int number : order_by_priority()) tasks.push_back(std::move(job_.tasks[number]));
  job_.tasks = std::move(tasks);
  if (!throttles_.empty()) write_throttles();
  for (model::Task& task : job_.tasks)
    std::ranges::stable_sort(task.after, {}, &model::Dependency::on);  // as stored
  return std::move(job_);
}

}  // namespace blomers::foreign
