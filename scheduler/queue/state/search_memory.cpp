#include "scheduler/queue/state/search_memory.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace blomers::queue {
namespace {

/// A round on a larger problem makes hardly one child, so its population is not worth the memory.
constexpr std::size_t most_remembered_tasks = 20'000;

/// In all the plans of the population together. Each takes 32 bytes.
constexpr std::size_t most_remembered_placements = 200'000;

model::JobId job_id_of(const model::NamedProblem& named, std::size_t task) {
  return named.outline.jobs[named.problem.tasks[task].job].id;
}

}  // namespace

struct SearchMemory::Snapshot {
  struct Task {
    model::Index index = 0;
    int node_count = 1;
    bool is_original = false;  ///< whether the population has known it from its start
  };

  std::unordered_map<model::JobId, std::unordered_map<std::string, Task>> tasks;
  std::vector<std::string> nodes;
  model::SearchState state;
};

/// From the indexes of a snapshot to those of a later problem.
class SearchMemory::Translation {
 public:
  Translation(const Snapshot& from, const model::NamedProblem& to)
      : problem_(to.problem), tasks_(to.task_names.size()) {
    for (std::size_t task = 0; task < tasks_.size(); ++task) {
      const auto job = from.tasks.find(job_id_of(to, task));
      if (job == from.tasks.end()) continue;
      const auto found = job->second.find(to.task_names[task]);
      if (found != job->second.end() &&
          found->second.node_count == problem_.shape_of(static_cast<model::Index>(task)).node_count)
        tasks_[task] = &found->second;
    }
    std::unordered_map<std::string_view, model::Index> indexes;
    for (const auto& node : to.outline.nodes) indexes.emplace(node.name, indexes.size());
    for (const std::string& name : from.nodes) {
      const auto found = indexes.find(name);
      nodes_.push_back(found == indexes.end() ? model::none : found->second);
    }
  }

  bool is_original(std::size_t task) const { return tasks_[task] != nullptr && tasks_[task]->is_original; }

  /// Whether the original tasks are still most of the run time.
  bool is_current() const {
    model::Time balance = 0;
    for (std::size_t task = 0; task < tasks_.size(); ++task)
      balance += (is_original(task) ? 1 : -1) * problem_.tasks[task].estimate;
    return balance > 0;
  }

  /// A task that is new, or whose node has left, is unplaced.
  model::Plan translate(const model::Plan& plan) const {
    model::Plan translated;
    for (const Snapshot::Task* task : tasks_) {
      model::Placement& placement = translated.placements.emplace_back();
      if (task == nullptr || !plan.placements[task->index].placed()) continue;
      placement = plan.placements[task->index];
      placement.node = nodes_[placement.node];
    }
    for (const model::Index node : plan.other_nodes) translated.other_nodes.push_back(nodes_[node]);
    return translated;
  }

 private:
  const model::Problem& problem_;
  std::vector<const Snapshot::Task*> tasks_;  ///< by new index; null for a new task
  std::vector<model::Index> nodes_;           ///< by old index
};

model::SearchState SearchMemory::recall(const model::NamedProblem& named) const {
  const std::shared_ptr<const Snapshot> last = snapshot();
  if (!last || named.task_names.size() > most_remembered_tasks) return {};
  const Translation translation(*last, named);
  if (!translation.is_current()) return {};
  model::SearchState state{translation.translate(last->state.best)};
  for (const model::SearchState::Island& old : last->state.islands) {
    model::SearchState::Island& island = state.islands.emplace_back();
    island.age = old.age;
    island.spread = old.spread;
    for (const model::Plan& plan : old.population) island.population.push_back(translation.translate(plan));
  }
  return state;
}

model::SearchState SearchMemory::take_gain(const model::NamedProblem& named) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Snapshot> last = std::exchange(has_gain_, false) ? snapshot_ : nullptr;
  lock.unlock();
  if (!last || named.task_names.size() > most_remembered_tasks) return {};
  return {Translation(*last, named).translate(last->state.best)};
}

void SearchMemory::remember(const model::NamedProblem& named, model::SearchState state, bool gained) {
  const std::size_t task_count = named.task_names.size();
  if (state.best.placements.empty() || task_count > most_remembered_tasks) return forget();
  for (model::SearchState::Island& island : state.islands) {
    const std::size_t room = most_remembered_placements / task_count / state.islands.size();
    island.population.resize(std::min(island.population.size(), room));
  }

  const std::shared_ptr<const Snapshot> last = snapshot();
  const Snapshot nothing;
  const Translation translation(last ? *last : nothing, named);
  const bool was_resumed = translation.is_current();
  auto next = std::make_shared<Snapshot>(Snapshot{.state = std::move(state)});
  for (std::size_t task = 0; task < task_count; ++task) {
    const auto index = static_cast<model::Index>(task);
    next->tasks[job_id_of(named, task)][named.task_names[task]] = {
        index, named.problem.shape_of(index).node_count, !was_resumed || translation.is_original(task)};
  }
  for (const auto& node : named.outline.nodes) next->nodes.push_back(node.name);

  const std::lock_guard lock(mutex_);
  snapshot_ = std::move(next);
  has_gain_ = gained;
}

void SearchMemory::forget() {
  const std::lock_guard lock(mutex_);
  snapshot_.reset();
}

std::shared_ptr<const SearchMemory::Snapshot> SearchMemory::snapshot() const {
  const std::lock_guard lock(mutex_);
  return snapshot_;
}

}  // namespace blomers::queue
