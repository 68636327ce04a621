#include "scheduler/prediction/estimates/task_work.hpp"

#include <algorithm>

#include "core/encoding.hpp"
#include "core/stable_hash.hpp"
#include "planner/model/chunks.hpp"
#include "planner/model/conversion/matching.hpp"
#include "planner/model/variables/task_source.hpp"
#include "scheduler/prediction/run_times/family.hpp"

namespace blomers::prediction {
namespace {

constexpr std::size_t most_parameters = 16;
/// A file of commands is a sweep of its lines in this variable.
constexpr std::string_view line_variable = "BLOMERS_COMMAND";

void set_parameter(run_times::Work& work, std::string_view name, std::string_view value) {
  if (work.parameters.size() < most_parameters)
    work.parameters.emplace(utf8_prefix(name, 64), utf8_prefix(value, 200));
}

/// A hash that is written in letters, since a family ignores digits.
std::string digest_of(std::string_view text) {
  std::uint64_t hash = stable_hash(text);
  std::string letters;
  for (; letters.size() < 10; hash /= 26) letters += static_cast<char>('a' + hash % 26);
  return letters;
}

/// Scripts, and files of commands, are all started by the same text.
std::string command_of(const model::Task& task) {
  std::string command(utf8_prefix(task.command, 1000));
  if (!task.execution.script.empty())
    command += " #" + digest_of(run_times::without_numbers(task.execution.script));
  for (const model::Parameter& parameter : task.sweep) {
    if (parameter.name != line_variable) continue;
    const std::string_view first = parameter.values.front();
    command.append(" #").append(utf8_prefix(first.substr(0, first.find(' ')), 200));
  }
  return command;
}

}  // namespace

TaskWork::TaskWork(const model::Job& job, const model::Task& task)
    : job_(job), task_(task), command_(command_of(task)), common_{.cores = task.cores * task.nodes} {
  if (task.estimate_given) common_.guess = task.estimate;
  if (task.division) set_parameter(common_, "#units", std::to_string(task.division->units));
  // "make" in one folder is not "make" in another.
  set_parameter(common_, "#directory", job.directory + '/' + task.execution.directory);
  if (!task.execution.script.empty()) set_parameter(common_, "#script", digest_of(task.execution.script));
}

std::string TaskWork::family() const {
  return run_times::family_of({job_.user, command_});
}

run_times::Work TaskWork::of_copy(int copy) const {
  run_times::Work work = common_;
  if (!task_.sweep.empty()) {
    // A value is the same item wherever it stands in the list.
    std::string values;
    const std::vector<std::size_t> positions = model::sweep_positions(task_, copy);
    for (std::size_t i = positions.size(); i-- > 0;) {
      const std::string& name = task_.sweep[i].name;
      const std::string& value = task_.sweep[i].values[positions[i]];
      values.append(value) += '\n';
      set_parameter(work, name, name == line_variable ? run_times::without_numbers(value) : value);
      if (name == line_variable) run_times::add_numbers(value, "#line", work.parameters);
    }
    work.item = task_.name + '[' + digest_of(values);
  } else if (task_.count || job_.tasks.size() > 1) {
    work.item = task_.division ? task_.name : model::copy_name(task_, copy);
  }
  for (const model::Variable& variable : task_.execution.environment) {
    if (variable.name != model::source_variable) set_parameter(work, variable.name, variable.value);
  }
  if (copy < std::ssize(task_.input_sizes) && task_.input_sizes[copy].count > 0)
    work.parameters.emplace(run_times::input_parameter, std::to_string(task_.input_sizes[copy].count));
  run_times::add_numbers(command_, "#", work.parameters);
  return work;
}

std::optional<run_times::Run> TaskWork::run_of(int copy, int cores, Seconds took) const {
  took /= model::run_time(task_, Seconds{1}, 1, cores).count();
  if (task_.division) {
    took -= task_.division->overhead;
    if (took < Seconds{1}) return std::nullopt;
    took /= model::Chunks(*task_.division).part_of(copy);
  }
  run_times::Run run{.work = of_copy(copy), .took = took, .job = job_.id, .asked_memory = task_.memory};
  run.work.user = job_.user;
  run.work.command = command_;
  return run;
}

std::string stage_of(std::string_view item) {
  return run_times::without_numbers(item.substr(0, item.find('[')));
}

Undisturbed undisturbed(Seconds real, std::optional<Seconds> cpu, double load_factor) {
  const Seconds all_slowed = real * load_factor;
  if (!cpu || real <= Seconds{0}) return {all_slowed};
  const Seconds time = std::max(all_slowed, real - *cpu * (1 / load_factor - 1));
  return {time, std::clamp(*cpu / time, 0.0, 1.0)};
}

}  // namespace blomers::prediction
