#include "scheduler/nodes/snapshot.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "planner/model/gpu_supply.hpp"
#include "scheduler/prediction/capacity/windows.hpp"

namespace blomers::nodes {
namespace {

std::set<std::string> software_named_by(std::span<const model::Job> jobs) {
  std::set<std::string> names;
  const auto collect = [&](const std::vector<model::Requirement>& requirements) {
    for (const model::Requirement& requirement : requirements) {
      if (requirement.kind == model::Requirement::Kind::software)
        names.insert(to_lower(requirement.names.front()));
    }
  };
  for (const model::Job& job : jobs) {
    for (const model::Task& task : job.tasks) {
      collect(task.needs);
      collect(task.prefers);
    }
  }
  return names;
}

/// Gives equal excerpts of inventories the same pointer.
class SoftwareExcerpts {
 public:
  explicit SoftwareExcerpts(std::set<std::string> names) : names_(std::move(names)) {}

  std::shared_ptr<const model::Software> of(const Inventory* inventory) {
    if (inventory == nullptr || names_.empty()) return nullptr;
    model::Software excerpt{.rules = inventory->rules()};
    for (const std::string& name : names_) {
      // Those in other letter case are kept so that they can be suggested.
      for (const Inventory::Package& package : inventory->packages_like(name))
        excerpt.versions.emplace(package.name, package.version);
    }
    auto& shared = known_[{excerpt.rules, excerpt.versions}];
    if (!shared) shared = std::make_shared<const model::Software>(std::move(excerpt));
    return shared;
  }

 private:
  std::set<std::string> names_;
  std::map<std::pair<VersionRules, decltype(model::Software::versions)>,
           std::shared_ptr<const model::Software>>
      known_;
};

/// A node on which others will never leave a whole core is planned as one slow core, unless there is a
/// ceiling.
void allow_for_others(model::Node& node, const NodeSnapshot& measured, std::optional<Timestamp> origin,
                      double ceiling) {
  const double busy = measured.capacity.busy_cores;
  // The pool file may give the node fewer cores than were measured.
  node.used_by_others.cores = std::min(node.used_by_others.cores, std::max(node.total.cores - 1, 0));
  const model::Sizes current = node.used_by_others;
  if (origin && measured.forecast) {
    prediction::apply_forecast(node, *measured.forecast, {*origin, busy}, ceiling);
    if (node.total.cores - node.used_by_others.cores >
        prediction::free_cores(node.total.cores, busy, ceiling))
      return;
  } else if (ceiling < 1) {
    prediction::apply_forecast(node, {}, {.busy_cores = busy}, ceiling);
  }
  if (ceiling < 1) return;
  if (node.used_by_others.cores == node.total.cores) {
    node.used_by_others = current;
    node.forecast.clear();
  }
  node.load_factor = measured.capacity.speed_factor();
  node.speed *= node.load_factor;
}

/// A pause whose end is known is planned as outside load on every core, so that jobs keep an expected end.
void allow_for_pause(model::Node& node, const reports::Pause& pause) {
  if (!pause.until && node.unavailable.empty()) node.unavailable = "paused";
  if (!pause.until) return;
  std::erase_if(node.forecast, [&](const model::OutsideUse& use) { return use.until <= *pause.until; });
  model::OutsideUse whole{*pause.until, node.used_by_others};
  whole.used.cores = node.total.cores;
  node.forecast.insert(node.forecast.begin(), whole);
}

}  // namespace

model::Pool make_pool(const Snapshot& snapshot, std::span<const model::Job> jobs,
                      std::optional<Timestamp> origin) {
  SoftwareExcerpts software(software_named_by(jobs));
  model::Pool pool;
  pool.nodes.reserve(snapshot.nodes.size());
  for (const NodeSnapshot& node : snapshot.nodes) {
    pool.nodes.push_back({.name = node.name,
                          .site = node.site,
                          .speed = snapshot.learner ? snapshot.learner->speed(node.name) : 1,
                          .total = node.capacity.total,
                          .used_by_others = node.capacity.used_by_others(),
                          .software = software.of(node.inventory.get()),
                          .unavailable = node.unavailable,
                          .gpus = node.gpus,
                          .drains = node.drains});
    model::count_gpus(pool.nodes.back());
  }
  if (snapshot.file) model::lay_over(*snapshot.file, pool);
  if (snapshot.groups && !pool.quotas.empty()) {
    std::set<std::string> users;
    for (const model::Job& job : jobs) users.insert(job.user);
    for (const std::string& user : users) snapshot.groups->add_member(pool.quotas, user);
  }
  for (std::size_t i = 0; i < pool.nodes.size(); ++i)
    allow_for_others(pool.nodes[i], snapshot.nodes[i], origin, snapshot.ceiling);
  if (origin) prediction::make_room_for_long_tasks(pool, jobs, *origin);
  for (std::size_t i = 0; i < pool.nodes.size(); ++i) {
    if (const auto& pause = snapshot.nodes[i].pause) allow_for_pause(pool.nodes[i], *pause);
  }
  return pool;
}

}  // namespace blomers::nodes
