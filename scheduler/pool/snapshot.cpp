#include "scheduler/pool/snapshot.hpp"

#include <map>
#include <set>

namespace blomers::pool {
namespace {

std::set<std::string> software_named_by(std::span<const model::Job> jobs) {
  std::set<std::string> names;
  const auto collect = [&](const std::vector<model::Requirement>& requirements) {
    for (const model::Requirement& requirement : requirements) {
      if (requirement.kind == model::Requirement::Kind::software)
        names.insert(requirement.names.begin(), requirement.names.end());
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
      for (const std::string_view version : inventory->versions_of(name))
        excerpt.versions.emplace(name, version);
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

}  // namespace

model::Pool make_pool(const Snapshot& snapshot, std::span<const model::Job> jobs) {
  SoftwareExcerpts software(software_named_by(jobs));
  model::Pool pool;
  pool.nodes.reserve(snapshot.nodes.size());
  for (const NodeSnapshot& node : snapshot.nodes) {
    pool.nodes.push_back({.name = node.name,
                          .site = node.site,
                          .total = node.capacity.total,
                          .used_by_others = node.capacity.used_by_others(),
                          .software = software.of(node.inventory.get()),
                          .unavailable = node.unavailable});
  }
  if (snapshot.file) model::lay_over(*snapshot.file, pool);
  for (std::size_t i = 0; i < pool.nodes.size(); ++i)
    pool.nodes[i].speed *= snapshot.nodes[i].capacity.speed_factor();
  return pool;
}

}  // namespace blomers::pool
