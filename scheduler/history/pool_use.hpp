// How the pool's cores, memory, disk and GPUs are shared between owners, our jobs and nobody.
#pragma once

#include <array>
#include <string_view>

#include "scheduler/nodes/node_entry.hpp"
#include "scheduler/nodes/node_registry.hpp"

namespace blomers::service {

/// The parts of one resource, which add up to all of it.
struct UseShares {
  static constexpr std::array<std::string_view, 4> names{"owners", "jobs", "free", "unavailable"};

  double owners = 0;
  double jobs = 0;
  double free = 0;
  double unavailable = 0;  ///< down or failed, or idle where no work may start

  /// In the order of `names`.
  std::array<double, 4> parts() const { return {owners, jobs, free, unavailable}; }
};

struct PoolUse {
  static constexpr std::array<std::string_view, 4> names{"cores", "memory", "disk", "gpus"};

  UseShares cores;
  UseShares memory;  ///< in bytes
  UseShares disk;    ///< in bytes
  UseShares gpus;

  /// In the order of `names`.
  std::array<UseShares, 4> resources() const { return {cores, memory, disk, gpus}; }

  /// Adds a node, unless it is only monitored or its size is not known. `entry` is the pool file's, or null.
  void add(const nodes::LiveNode& node, const model::NodeEntry* entry, const nodes::Held& held);
};

}  // namespace blomers::service
