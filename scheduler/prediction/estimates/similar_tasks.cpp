#include "scheduler/prediction/estimates/similar_tasks.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/text.hpp"
#include "scheduler/prediction/run_times/family.hpp"

namespace blomers::prediction {
namespace {

/// Fewer copies than this tell little of each other.
constexpr int least_group = 3;

struct Candidate {
  SimilarTasks::Entry entry;
  std::string family;
  int depth = 0;
  std::string key;  ///< of its group, once that is known
};

std::string guess_text(const model::Task& task) {
  return task.estimate_given ? std::to_string(task.estimate.count()) : "";
}

std::string stage_key(const Candidate& each) {
  return each.family + "\nstage " + stage_of(each.entry.task->name) + '\n' + guess_text(*each.entry.task);
}

std::string program_key(const Candidate& each) {
  const std::vector<std::string_view> words = split(each.entry.work.command());
  return std::to_string(each.entry.job->id()) + "\nprogram " +
         run_times::without_numbers(words.empty() ? "" : words.front()) + '\n' +
         std::to_string(words.size()) + ' ' + std::to_string(each.depth) + ' ' + guess_text(*each.entry.task);
}

/// Gives their keys to the candidates that have none, and that find enough company by `key_of`.
void group_by(std::vector<Candidate>& candidates, std::string (*key_of)(const Candidate&)) {
  std::vector<std::string> keys;
  std::unordered_map<std::string, int> copies;
  for (const Candidate& each : candidates) {
    keys.push_back(each.key.empty() ? key_of(each) : "");
    copies[keys.back()] += each.entry.task->count.value_or(1);
  }
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (!keys[i].empty() && copies[keys[i]] >= least_group) candidates[i].key = std::move(keys[i]);
  }
}

/// The job's commands in order of precedence, each with its key.
std::vector<Candidate> candidates_of(const queue::QueuedJob& queued, const Selection& selection) {
  const model::Job& job = queued.job();
  std::vector<Candidate> candidates;
  std::vector<int> depths(job.tasks.size());
  const auto selected = selection.find(queued.id());
  for (const int position : selected != selection.end() ? selected->second : model::precedence_order(job)) {
    const model::Task& task = job.tasks[position];
    for (const model::Dependency& before : task.after)
      depths[position] = std::max(depths[position], depths[queued.task(before.task) - job.tasks.data()] + 1);
    if (task.command.empty()) continue;
    const TaskWork work(job, task);
    candidates.push_back({{&queued, &task, work}, work.family(), depths[position]});
  }
  if (queued.task_count() >= least_group) {
    group_by(candidates, stage_key);
    group_by(candidates, program_key);
  }
  for (Candidate& each : candidates) {
    const model::Task& task = *each.entry.task;
    if (each.key.empty()) each.key = each.family;
    // What stands in for missing runs differs by these too.
    each.key.append("\n").append(std::to_string(task.cores * task.nodes));
    each.key += job.service_class == model::ServiceClass::guaranteed ? 'g' : ' ';
    if (!task.estimate_given)
      each.key += std::to_string(task.execution.time_limit.value_or(Seconds{0}).count());
  }
  return candidates;
}

}  // namespace

std::vector<SimilarTasks> group_similar(std::span<const queue::QueuedJob* const> jobs,
                                        const Selection& selection) {
  std::vector<SimilarTasks> groups;
  std::unordered_map<std::string, std::size_t> positions;
  std::unordered_map<std::string, int> family_positions;  // by group and family
  for (const queue::QueuedJob* job : jobs) {
    if (!job->has_commands()) continue;
    std::unordered_map<std::string, std::size_t> first_groups;  // by family
    for (Candidate& each : candidates_of(*job, selection)) {
      const std::size_t position = positions.try_emplace(each.key, groups.size()).first->second;
      SimilarTasks& group = position < groups.size() ? groups[position] : groups.emplace_back();
      const auto [family, added] = family_positions.try_emplace(
          std::to_string(position).append("\n").append(each.family), group.families.size());
      if (added) group.families.push_back(each.family);
      each.entry.family = family->second;
      group.tasks.push_back(std::move(each.entry));
      const std::size_t first = first_groups.try_emplace(each.family, position).first->second;
      if (first != position) group.shares_family = groups[first].shares_family = true;
    }
  }
  return groups;
}

}  // namespace blomers::prediction
