#include "planner/model/conversion/matching.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <span>

#include "core/text.hpp"
#include "planner/model/conversion/causes.hpp"
#include "planner/model/gpu_supply.hpp"

namespace blomers::model {
namespace {

int amount_of(const Resources& resources, std::string_view name) {
  const auto found = resources.find(name);
  return found == resources.end() ? 0 : found->second;
}

bool admits_user(const Node& node, const std::string& user) {
  return node.rules.users.empty() || std::ranges::count(node.rules.users, user) > 0;
}

bool has_software(const Node& node, const std::string& name, const VersionRange& range) {
  if (!node.software) return false;
  const auto [first, last] = node.software->versions.equal_range(name);
  return std::any_of(first, last, [&](const auto& package) {
    return range.admits_all() || range.admits(package.second, node.software->rules);
  });
}

bool has_resource(const Pool& pool, const Node& node, const Requirement& requirement) {
  if (requirement.gpu != GpuFilter{}) return suitable_gpus(node, requirement.gpu) >= requirement.amount;
  const std::string& name = requirement.names.front();
  return pool.resources.contains(name) || amount_of(node.resources, name) >= requirement.amount;
}

/// Why `node` does not meet a requirement that it is known not to meet.
Reason unmet_requirement(const Requirement& requirement, const Node& node) {
  const std::string& name = requirement.names.front();
  if (is_for_gpus(requirement)) return gpu_shortage(requirement, node);
  if (requirement.kind == Requirement::Kind::resource) {
    return {.kind = Reason::Kind::resource,
            .subject = name,
            .needed = static_cast<double>(requirement.amount),
            .available = static_cast<double>(amount_of(node.resources, name))};
  }
  if (requirement.kind != Requirement::Kind::software) {
    return {.kind = requirement.kind == Requirement::Kind::site ? Reason::Kind::site : Reason::Kind::node,
            .wanted = fmt::format("{}", fmt::join(requirement.names, " or "))};
  }
  if (!node.software || !node.software->versions.contains(name)) return {Reason::Kind::software, name};
  return {Reason::Kind::version, name, requirement.versions, node.software->versions.find(name)->second};
}

/// A name that one of the `nodes` has, and that differs from a required one only in letter case; else empty.
std::string name_in_other_case(const Requirement& requirement, const Pool& pool,
                               std::span<const Index> nodes) {
  std::string found;
  const auto compare = [&](const std::string& name) {
    for (const std::string& wanted : requirement.names) {
      if (name != wanted && equals_ignoring_case(name, wanted)) found = name;
    }
  };
  const Node& like = pool.nodes[nodes.front()];
  if (requirement.kind == Requirement::Kind::site) compare(like.site);
  if (requirement.kind == Requirement::Kind::node) {
    for (const Index node : nodes) compare(pool.nodes[node].name);
  } else if (requirement.kind == Requirement::Kind::resource) {
    for (const auto& [name, amount] : like.resources) compare(name);
    for (const auto& [name, amount] : pool.resources) compare(name);
  } else if (requirement.kind == Requirement::Kind::software && like.software) {
    for (const auto& [name, version] : like.software->versions) compare(name);
  }
  return found;
}

/// Lists the first few different versions.
void add_version(std::string& listed, const std::string& version) {
  constexpr std::size_t most = 4;
  const std::vector<std::string_view> known = split(listed, ", ");
  if (version.empty() || known.size() > most || std::ranges::count(known, version) > 0) return;
  listed += (listed.empty() ? "" : ", ") + (known.size() == most ? "..." : version);
}

/// Nodes that are refused alike, with all the reasons.
struct Refusal {
  std::vector<Index> nodes;
  std::vector<Reason> reasons;

  std::set<Cause> causes() const {
    std::set<Cause> all;
    for (const Reason& reason : reasons) all.insert(cause_of(reason));
    return all;
  }
};

/// Adds a need's reason for the nodes that have not `met` it, which may split a refusal in two.
void add_need(std::vector<Refusal>& refusals, const Requirement& need, const std::vector<bool>& met,
              const Pool& pool) {
  for (std::size_t at = 0, count = refusals.size(); at < count; ++at) {
    std::vector<Index> meeting = refusals[at].nodes;
    if (std::erase_if(meeting, [&](Index node) { return !met[node]; }) == 0) continue;
    if (!meeting.empty()) refusals.push_back({std::move(meeting), refusals[at].reasons});
    std::vector<Index>& nodes = refusals[at].nodes;
    std::erase_if(nodes, [&](Index node) { return met[node]; });
    Reason reason = unmet_requirement(need, pool.nodes[nodes.front()]);
    if (reason.kind != Reason::Kind::version && reason.available == 0 && reason.found.empty())
      reason.found = name_in_other_case(need, pool, nodes);
    refusals[at].reasons.push_back(std::move(reason));
  }
}

/// Gathers the nodes that are refused for one cause under one reason, with the nearest miss.
class ReasonTally {
 public:
  explicit ReasonTally(const Pool& pool) : pool_(pool) {}

  void add(const Reason& reason, std::span<const Index> nodes) {
    auto known = std::ranges::find(reasons_, cause_of(reason), cause_of);
    if (known == reasons_.end()) known = reasons_.insert(known, reason);
    if (reason.kind == Reason::Kind::version) add_version(known->found, reason.found);
    if (known->found.empty()) known->found = reason.found;
    if (reason.available - reason.needed > known->available - known->needed) {
      known->needed = reason.needed;
      known->available = reason.available;
      known->found = reason.found;
    }
    known->total = std::max(known->total, reason.total);
    known->node_count += static_cast<int>(nodes.size());
    for (const Index node :
         nodes.first(std::min(nodes.size(), Reason::max_named_nodes - known->nodes.size()))) {
      known->nodes.push_back(pool_.nodes[node].name);
    }
  }

  /// Those that rule out the most nodes come first. Being down or drained can pass, so it loses a tie.
  std::vector<Reason> decisive_first(const std::map<Cause, std::size_t>& ruled_out) && {
    std::ranges::stable_sort(reasons_, {}, [&](const Reason& reason) {
      return std::tuple(pool_.nodes.size() - ruled_out.at(cause_of(reason)),
                        reason.kind == Reason::Kind::unavailable, reason.kind);
    });
    return std::move(reasons_);
  }

 private:
  const Pool& pool_;
  std::vector<Reason> reasons_;
};

/// The reasons of the nearest misses, decisive first. A node with all the obstacles of another and more is no
/// near miss, since only the other is worth changing. With `all`, the causes that only such nodes have
/// follow.
std::vector<Reason> reasons_of(const std::vector<Refusal>& refusals, const Pool& pool, bool all) {
  std::map<Cause, std::size_t> ruled_out;
  std::set<std::set<Cause>> combinations;
  for (const Refusal& refusal : refusals) {
    if (refusal.reasons.empty()) continue;
    for (const Cause& cause : *combinations.insert(refusal.causes()).first)
      ruled_out[cause] += refusal.nodes.size();
  }
  ReasonTally near(pool);
  ReasonTally far(pool);
  for (const Refusal& refusal : refusals) {
    const std::set<Cause> causes = refusal.causes();
    const auto is_nearer = [&](const std::set<Cause>& other) {
      return other.size() < causes.size() && std::ranges::includes(causes, other);
    };
    ReasonTally& tally = std::ranges::any_of(combinations, is_nearer) ? far : near;
    const Node& node = pool.nodes[refusal.nodes.front()];
    for (const Reason& reason : refusal.reasons) {
      if (!was_never_measured(node) || reason.kind == Reason::Kind::unavailable)
        tally.add(reason, refusal.nodes);
    }
  }
  std::vector<Reason> reasons = std::move(near).decisive_first(ruled_out);
  for (Reason& reason : std::move(far).decisive_first(ruled_out)) {
    if (all && std::ranges::count(reasons, cause_of(reason), cause_of) == 0)
      reasons.push_back(std::move(reason));
  }
  return reasons;
}

/// `check_size` and `nodes_meeting` are the matcher's, for this task.
std::vector<Refusal> refusals_of(const auto& classes, const Pool& pool, const Task& task,
                                 const std::string& user, const auto& check_size, const auto& nodes_meeting) {
  std::vector<Refusal> refused;
  for (const auto& node_class : classes) {
    const Node& node = pool.nodes[node_class.nodes.front()];
    std::vector<Reason>& reasons = refused.emplace_back(Refusal{node_class.nodes}).reasons;
    if (!node.unavailable.empty()) reasons.push_back({Reason::Kind::unavailable, node.unavailable});
    if (!admits_user(node, user)) reasons.push_back({Reason::Kind::user, user});
    check_size(node_class, [&](Reason::Kind kind, double needed, double available, double total) {
      const std::string hours = kind == Reason::Kind::hours ? node.rules.hours.text() : "";
      reasons.push_back({kind, "", "", hours, needed, available, total});
    });
  }
  for (const Requirement& need : task.needs) add_need(refused, need, nodes_meeting(need), pool);
  return refused;
}

}  // namespace

Seconds run_time(const Task& task, Seconds estimate, double speed, int cores) {
  return estimate / speed * (task.serial + (1 - task.serial) * task.cores / cores);
}

double speed_for(const Task& task, const Node& node) {
  return node.speed / (task.cpu_share + (1 - task.cpu_share) * node.load_factor);
}

std::vector<double> copy_parts(const Task& task) {
  std::vector<double> parts;
  if (!task.division) {
    parts.assign(task.count.value_or(1), 1);
    return parts;
  }
  for (const std::int64_t size : chunk_sizes(*task.division)) {
    parts.push_back(static_cast<double>(size) / static_cast<double>(task.division->units));
  }
  return parts;
}

Seconds copy_estimate(const Task& task, double part) {
  return task.division ? task.estimate * part + task.division->overhead : task.estimate;
}

Matcher::Matcher(const Pool& pool) : pool_(pool) {
  const auto traits = [](const Node& node) {
    return std::tie(node.total, node.used_by_others, node.speed, node.software, node.site, node.resources,
                    node.gpus, node.rules.users, node.rules.share, node.rules.hours.text(), node.unavailable);
  };
  std::map<decltype(traits(pool.nodes[0])), Index> known;
  for (const Node& node : pool.nodes) {
    const auto [found, added] = known.emplace(traits(node), classes_.size());
    if (added) classes_.push_back({{}, offered(node), node.rules.hours.longest()});
    classes_[found->second].nodes.push_back(static_cast<Index>(class_of_.size()));
    class_of_.push_back(found->second);
    any_hours_ = any_hours_ || !node.rules.hours.always();
    any_users_ = any_users_ || !node.rules.users.empty();
  }
}

const std::vector<bool>& Matcher::nodes_meeting(const Requirement& requirement) {
  const auto [entry, added] = meeting_.try_emplace(requirement, pool_.nodes.size());
  if (!added) return entry->second;
  const VersionRange range(requirement.versions);
  const std::string& name = requirement.names.front();
  const auto named = [&](const std::string& other) {
    return std::ranges::count(requirement.names, other) > 0;
  };
  for (const NodeClass& node_class : classes_) {
    const Node& like = pool_.nodes[node_class.nodes.front()];
    const bool met =
        (requirement.kind == Requirement::Kind::software && has_software(like, name, range)) ||
        (requirement.kind == Requirement::Kind::site && named(like.site)) ||
        (requirement.kind == Requirement::Kind::resource && has_resource(pool_, like, requirement));
    for (const Index node : node_class.nodes) {
      entry->second[node] =
          met || (requirement.kind == Requirement::Kind::node && named(pool_.nodes[node].name));
    }
  }
  return entry->second;
}

Problem::NodeSet Matcher::admitted_nodes(const Task& task, const std::string& user) {
  Problem::NodeSet set;
  set.nodes.resize(pool_.nodes.size());
  std::iota(set.nodes.begin(), set.nodes.end(), 0);
  for (const Requirement& need : task.needs) {
    const std::vector<bool>& met = nodes_meeting(need);
    std::erase_if(set.nodes, [&](Index node) { return !met[node]; });
  }
  std::erase_if(set.nodes, [&](Index node) {
    return !pool_.nodes[node].unavailable.empty() || !admits_user(pool_.nodes[node], user);
  });
  set.nodes.shrink_to_fit();
  if (!task.prefers.empty()) set.preference.resize(set.nodes.size());
  for (const Requirement& preference : task.prefers) {
    const std::vector<bool>& met = nodes_meeting(preference);
    for (std::size_t at = 0; at < set.nodes.size(); ++at) set.preference[at] += met[set.nodes[at]] ? 1 : 0;
  }
  for (double& preference_share : set.preference)
    preference_share /= static_cast<double>(task.prefers.size());
  return set;
}

Matcher::Admission& Matcher::admission(const Task& task, const std::string& user) {
  static const std::string anyone;
  const auto key = std::tie(task.needs, task.prefers, any_users_ ? user : anyone);
  if (const auto found = admissions_.find(key); found != admissions_.end()) return found->second;

  Problem::NodeSet set = admitted_nodes(task, user);
  Admission& admitted = admissions_[key];
  std::map<Index, int> counts;
  std::size_t hash = 0;
  for (const Index node : set.nodes) {
    ++counts[class_of_[node]];
    hash = hash * 1'000'003 + node + 1;
  }
  admitted.classes.assign(counts.begin(), counts.end());

  for (auto [same, end] = node_sets_by_hash_.equal_range(hash); same != end; ++same) {
    admitted.node_set = same->second;
    const Problem::NodeSet& other = node_sets_[same->second];
    if (other.nodes == set.nodes && other.preference == set.preference) return admitted;
  }
  admitted.node_set = static_cast<Index>(node_sets_.size());
  node_sets_by_hash_.emplace(hash, admitted.node_set);
  node_sets_.push_back(std::move(set));
  return admitted;
}

Index Matcher::node_set(const Task& task, const std::string& user) {
  return admission(task, user).node_set;
}

template <class Refuse>
void Matcher::check_size(const NodeClass& node_class, const Task& task, Seconds estimate,
                         Refuse refuse) const {
  const Node& node = pool_.nodes[node_class.nodes.front()];
  const auto check = [&](Reason::Kind kind, std::int64_t needed, std::int64_t available, std::int64_t total) {
    if (needed <= available) return;
    refuse(kind, static_cast<double>(needed), static_cast<double>(available), static_cast<double>(total));
  };
  check(Reason::Kind::cores, task.cores, node_class.offered.cores, node.total.cores);
  check(Reason::Kind::memory, task.memory.count, node_class.offered.memory.count, node.total.memory.count);
  check(Reason::Kind::disk, task.disk.count, node_class.offered.disk.count, node.total.disk.count);
  if (!any_hours_) return;
  const int cores = std::max(task.cores, std::min(task.max_cores, node_class.offered.cores));
  const Seconds shortest = run_time(task, estimate, node.speed, cores);
  if (shortest > node_class.longest_open)
    refuse(Reason::Kind::hours, shortest.count(), node_class.longest_open.count(), 0);
}

/// Counts no further than the task needs.
int Matcher::count_fitting(Admission& admitted, const Task& task, Seconds estimate) const {
  int fitting = 0;
  for (auto& candidate : admitted.classes) {
    bool fits = true;
    check_size(classes_[candidate.first], task, estimate, [&](auto...) { fits = false; });
    if (!fits) continue;
    fitting += candidate.second;
    // What fits one task often fits the next, so it is tried first.
    std::swap(candidate, admitted.classes.front());
    if (fitting >= task.nodes) break;
  }
  return fitting;
}

std::vector<Index> Matcher::fitting_nodes(const Task& task, const std::string& user, Seconds estimate) {
  const Index set = node_set(task, user);
  std::vector<Index> nodes = node_sets_[set].nodes;
  std::erase_if(nodes, [&](Index node) {
    bool refused = false;
    check_size(classes_[class_of_[node]], task, estimate, [&](auto...) { refused = true; });
    return refused;
  });
  return nodes;
}

const std::vector<Reason>& Matcher::obstacles(const Task& task, const std::string& user, Seconds estimate) {
  Admission& admitted = admission(task, user);
  const auto [answer, added] =
      obstacles_.try_emplace({&admitted, Sizes{task.cores, task.memory, task.disk}, task.nodes,
                              task.max_cores, task.serial, any_hours_ ? estimate : Seconds{0}});
  std::vector<Reason>& reasons = answer->second;
  if (!added) return reasons;

  const int fitting = count_fitting(admitted, task, estimate);
  const auto check = [&](const NodeClass& nodes, auto refuse) { check_size(nodes, task, estimate, refuse); };
  const auto meeting = std::bind_front(&Matcher::nodes_meeting, this);
  if (fitting < task.nodes)
    reasons = reasons_of(refusals_of(classes_, pool_, task, user, check, meeting), pool_, true);
  if (pool_.nodes.empty()) reasons.push_back({Reason::Kind::no_nodes});
  if (fitting > 0 && fitting < task.nodes) {
    reasons.insert(reasons.begin(), {.kind = Reason::Kind::node_count,
                                     .needed = static_cast<double>(task.nodes),
                                     .available = static_cast<double>(fitting)});
  }
  for (const Requirement& need : task.needs) {
    const auto shared = pool_.resources.find(need.names.front());
    if (need.kind != Requirement::Kind::resource || shared == pool_.resources.end()) continue;
    if (need.amount <= shared->second) continue;
    reasons.insert(reasons.begin(), {.kind = Reason::Kind::pool_resource,
                                     .subject = shared->first,
                                     .needed = static_cast<double>(need.amount),
                                     .available = static_cast<double>(shared->second)});
  }
  return reasons;
}

std::vector<Reason> Matcher::refusals(const Task& task, const std::string& user, Seconds estimate) {
  const auto check = [&](const NodeClass& nodes, auto refuse) { check_size(nodes, task, estimate, refuse); };
  const auto meeting = std::bind_front(&Matcher::nodes_meeting, this);
  return reasons_of(refusals_of(classes_, pool_, task, user, check, meeting), pool_, false);
}

}  // namespace blomers::model
