#include "planner/explain/job_view.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "planner/model/conversion/job_gates.hpp"
#include "planner/model/conversion/matching.hpp"
#include "planner/model/conversion/named_problem.hpp"

namespace blomers::explain {
namespace {

template <class Map>
auto pointer_in(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

/// The part of each chunk, by the job's divided tasks.
std::unordered_map<std::string, std::vector<double>> chunk_parts(const model::Job& job,
                                                                 const model::Pool& pool) {
  model::Job divided{.user = job.user};
  std::ranges::copy_if(job.tasks, std::back_inserter(divided.tasks),
                       [](const model::Task& task) { return task.division.has_value(); });
  model::settle_chunks(divided, pool);
  std::unordered_map<std::string, std::vector<double>> parts;
  for (const model::Task& task : divided.tasks) parts[task.name] = model::copy_parts(task);
  return parts;
}

}  // namespace

JobView::JobView(std::span<const model::Job> jobs, const model::Pool& pool, const model::PlanRecord& plan,
                 const model::Job& job)
    : pool_(pool), plan_(plan), job_(job), labels_(model::labels_of(plan)) {
  for (const model::Job& other : jobs) jobs_.emplace(other.key(), &other);
  for (const model::Node& each : pool.nodes) nodes_.emplace(each.name, &each);
  const auto parts = chunk_parts(job, pool);
  for (const model::PlacedTask& place : plan.placements) {
    const model::Task* const task =
        place.job_key() == job.key() ? task_named(job.key(), place.task) : nullptr;
    if (!task) continue;
    copies_.push_back({&place, task});
    if (!task->division || place.task == task->name) continue;
    const std::string_view index = std::string_view(place.task).substr(task->name.size() + 1);
    const std::size_t chunk = parse_number<std::size_t>(index.substr(0, index.size() - 1)).value_or(0);
    if (const std::vector<double>& sizes = parts.at(task->name); chunk < sizes.size())
      copies_.back().part = sizes[chunk];
  }
  for (const Copy& copy : copies_) stages_[copy.task->name].push_back(&copy);
}

double JobView::release() const {
  return job_.start ? std::max(0.0, (*job_.start - plan_.origin).count()) : 0;
}

const model::Node* JobView::node(std::string_view name) const {
  return pointer_in(nodes_, name);
}

const model::Job* JobView::find_job(const model::JobKey& key) const {
  return pointer_in(jobs_, key);
}

const model::Task* JobView::task_named(const model::JobKey& job, std::string_view task) const {
  const model::Job* const owner = find_job(job);
  if (!owner) return nullptr;
  TasksByName& tasks = tasks_[owner];
  if (tasks.empty()) {
    for (const model::Task& each : owner->tasks) tasks.emplace(each.name, &each);
  }
  const model::Task* const exact = pointer_in(tasks, task);
  return exact ? exact : pointer_in(tasks, model::base_name(task));
}

double JobView::transfer_time(Bytes data, const model::PlacedTask& from, const model::PlacedTask& to) const {
  if (data.count == 0 || from.node == to.node || !node(from.node) || !node(to.node)) return 0;
  const auto rate = pool_.network.bandwidth(node(from.node)->site, node(to.node)->site);
  return rate ? (data / *rate).count() : 0;
}

double JobView::end_of_awaited_jobs(const Copy& copy) const {
  if (!copy.task->after.empty()) return 0;
  const std::optional<int> number =
      copy.task->count ? model::copy_named(*copy.task, copy.place->task) : std::nullopt;
  double end = 0;
  for (const model::JobDependency& dependency : job_.after_jobs) {
    const auto other = std::ranges::find_if(jobs_, [&](const auto& entry) {
      return dependency.job != 0 ? entry.first.id == dependency.job : entry.first.name == dependency.name;
    });
    if (other == jobs_.end()) continue;
    auto copies =
        model::awaited_copies(*other->second, dependency,
                              number ? std::optional(model::copy_index(*copy.task, *number)) : std::nullopt);
    if (copies) std::ranges::sort(*copies);
    for (const model::PlacedTask& placed : plan_.placements) {
      if (placed.job_key() == other->first && (!copies || std::ranges::binary_search(*copies, placed.task)))
        end = std::max(end, placed.end);
    }
  }
  return std::min(end, std::max(0.0, copy.place->start));
}

Readiness JobView::readiness(const Copy& copy) const {
  Readiness ready{std::max(release(), end_of_awaited_jobs(copy))};
  for (const model::Dependency& dependency : copy.task->after) {
    const auto stage = stages_.find(dependency.task);
    if (stage == stages_.end()) continue;
    for (const Copy* const source : stage->second) {
      const double whole = static_cast<double>(dependency.data.value_or(source->task->output).count);
      const Bytes data{static_cast<std::int64_t>(whole * source->part)};
      const double transfer = transfer_time(data, *source->place, *copy.place);
      if (source->place->end + transfer >= ready.time)
        ready = {source->place->end + transfer, source, data, transfer};
    }
  }
  return ready;
}

}  // namespace blomers::explain
