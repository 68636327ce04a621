#include "scheduler/queue/coarse/capacity_buckets.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace blomers::queue {
namespace {

constexpr std::size_t bucket_count = 850;
/// Where each bucket begins. The last edge is past a million tasks of a century each.
constexpr std::array<double, bucket_count + 1> edges = [] {
  std::array<double, bucket_count + 1> times{};
  for (std::size_t at = 1; at < times.size(); ++at)
    times[at] = times[at - 1] + std::max(1.0, times[at - 1] * 0.04);
  return times;
}();

/// Of a bucket: less room than this is rounding.
constexpr double negligible = 1e-9;

double length_of(std::size_t bucket) {
  return edges[bucket + 1] - edges[bucket];
}

std::size_t bucket_at(double time) {
  return static_cast<std::size_t>(std::ranges::upper_bound(edges, std::max(time, 0.0)) - edges.begin() - 1);
}

/// The part of the bucket that lies between these times.
double overlap(std::size_t bucket, double from, double until) {
  return std::max(0.0, std::min(until, edges[bucket + 1]) - std::max(from, edges[bucket])) /
         length_of(bucket);
}

}  // namespace

double& CapacityBuckets::Row::in(std::size_t bucket) {
  if (used.empty()) first = bucket;
  if (bucket < first) used.insert(used.begin(), std::exchange(first, bucket) - bucket, 0);
  if (bucket - first >= used.size()) used.resize(bucket - first + 1);
  return used[bucket - first];
}

CapacityBuckets::CapacityBuckets(const TaskKinds& kinds, Timestamp origin) : origin_(origin) {
  sort_nodes(kinds);
}

void CapacityBuckets::sort_nodes(const TaskKinds& kinds) {
  const std::vector<model::Node>& nodes = kinds.pool().nodes;
  std::vector<std::vector<std::size_t>> sets_of(nodes.size());
  for (std::size_t set = 0; set < kinds.node_sets().size(); ++set) {
    for (const model::Index node : kinds.node_sets()[set]) sets_of[node].push_back(set);
  }
  sets_.resize(kinds.node_sets().size());
  std::map<std::vector<std::size_t>, std::size_t> classes;
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const model::Node& node = nodes[at];
    const auto [entry, added] = classes.try_emplace(sets_of[at], classes_.size());
    NodeClass& own = added ? classes_.emplace_back() : classes_[entry->second];
    nodes_[node.name] = {&node, entry->second};
    const double power = model::offered(node).cores * node.speed;
    own.peak += power;
    if (node.rules.hours.always() && node.drains.empty() && node.forecast.empty()) {
      own.steady += power;
    } else {
      own.varying.push_back(&node);
    }
    for (const std::size_t set : sets_of[at]) {
      if (added) sets_[set].classes.push_back(entry->second);
      sets_[set].peak += power;
    }
  }
}

double CapacityBuckets::open_share(const model::WeeklyHours& hours, std::size_t bucket) {
  constexpr double week = 7 * 86400;
  if (hours.always() || length_of(bucket) > week) return hours.always() ? 1 : hours.open_share();
  std::vector<double>& shares = open_shares_[hours.text()];
  for (std::size_t next = shares.size(); next <= bucket; ++next) {
    double& share = shares.emplace_back();
    for (const auto& [begin, end] :
         hours.open_periods({origin_ + Seconds{edges[next]}, origin_ + Seconds{edges[next + 1]}}))
      share += overlap(next, (begin - origin_).count(), (end - origin_).count());
  }
  return shares[bucket];
}

double CapacityBuckets::power_in(const model::Node& node, std::size_t bucket) {
  const Timestamp middle = origin_ + Seconds{edges[bucket] + length_of(bucket) / 2};
  const auto use = std::ranges::upper_bound(node.forecast, middle, {}, &model::OutsideUse::until);
  const int cores = model::offered(node, use != node.forecast.end() ? use->used : node.used_by_others).cores;
  double undrained = 1;
  for (const model::Drain& drain : node.drains) {
    undrained -= overlap(bucket, (drain.from - origin_).count(),
                         drain.until ? (*drain.until - origin_).count() : model::never);
  }
  return cores * node.speed * std::max(undrained, 0.0) * open_share(node.rules.hours, bucket);
}

double CapacityBuckets::capacity_of(NodeClass& nodes, std::size_t bucket) {
  for (std::size_t next = nodes.capacity.size(); next <= bucket; ++next) {
    double power = nodes.steady;
    for (const model::Node* node : nodes.varying) power += power_in(*node, next);
    nodes.capacity.push_back(power * length_of(next));
  }
  return nodes.capacity[bucket];
}

void CapacityBuckets::hold(const Run& run, std::span<const Claim> claims) {
  const double end = (run.end - origin_).count();
  const auto add = [end](Row& row, double rate) {
    for (std::size_t bucket = 0; bucket < bucket_count && edges[bucket] < end; ++bucket)
      row.in(bucket) += rate * (std::min(end, edges[bucket + 1]) - edges[bucket]);
  };
  for (const std::string& name : run.nodes) {
    if (const auto node = nodes_.find(name); node != nodes_.end())
      add(classes_[node->second.second].row, run.cores * node->second.first->speed);
  }
  for (const Claim& claim : claims) add(rows_[claim.row], claim.part);
}

/// `work` is a copy's core time at speed 1, and `time` how long it runs.
CapacityBuckets::Room CapacityBuckets::room_in(std::size_t bucket, NodeSet& set, double work, double time) {
  double capacity = 0;
  double free = 0;
  for (const std::size_t each : set.classes) {
    const double own = capacity_of(classes_[each], bucket);
    capacity += own;
    free += std::max(0.0, own - classes_[each].row.in(bucket));
  }
  if (free <= capacity * negligible) {
    if (bucket == set.first_open) ++set.first_open;
    return {};
  }
  const double length = length_of(bucket);
  Room room{capacity / work, free / work};
  for (RowDemand& demand : demands_) {
    // Slots close with their nodes.
    demand.seconds = demand.part * time * (&demand == demands_.data() ? set.peak * length / capacity : 1);
    const double left = length - demand.row->in(bucket);
    if (left <= length * negligible) {
      if (bucket == demand.row->first_open) ++demand.row->first_open;
      return {};
    }
    room = {std::min(room.whole, length / demand.seconds), std::min(room.left, left / demand.seconds)};
  }
  return room;
}

/// The classes of nodes get the work in proportion to their room.
void CapacityBuckets::fill(std::size_t bucket, const NodeSet& set, double work, double copies) {
  const auto free_in = [&](std::size_t each) {
    return std::max(0.0, classes_[each].capacity[bucket] - classes_[each].row.in(bucket));
  };
  double free = 0;
  for (const std::size_t each : set.classes) free += free_in(each);
  for (const std::size_t each : set.classes) {
    const double part = free_in(each) / free;
    classes_[each].row.in(bucket) += part * copies * work;
  }
  for (const RowDemand& demand : demands_) demand.row->in(bucket) += copies * demand.seconds;
}

CapacityBuckets::Span CapacityBuckets::book(const TaskKind& kind, std::span<const Claim> limits, double time,
                                            int copies, double release) {
  NodeSet& set = sets_[kind.node_set];
  std::size_t bucket = std::max(bucket_at(release), set.first_open);
  demands_.clear();
  for (const std::span<const Claim> claims : {std::span(&kind.slots, 1), std::span(kind.resources), limits}) {
    for (const Claim& claim : claims)
      bucket =
          std::max(bucket, demands_.emplace_back(RowDemand{&rows_[claim.row], claim.part}).row->first_open);
  }
  Span span;
  for (double left = copies; bucket < bucket_count; ++bucket) {
    const Room room = room_in(bucket, set, time * kind.cores, time / kind.speed);
    const double taken = std::min({left, room.left, room.whole * overlap(bucket, release, model::never)});
    if (taken <= 0) continue;
    fill(bucket, set, time * kind.cores, taken);
    const double start = std::max(release, edges[bucket + 1] - length_of(bucket) * room.left / room.whole);
    span.start = std::min(span.start, start);
    left -= taken;
    if (left <= copies * negligible) return {span.start, start + length_of(bucket) * taken / room.whole};
  }
  return span;
}

}  // namespace blomers::queue
