// How the pool's cores, memory, disk and GPUs are divided among owners, our jobs and what is free.
#pragma once

#include <array>
#include <vector>

#include "gui/model/format.hpp"
#include "gui/model/timeline.hpp"

namespace blomers::gui {

/// The parts of one resource, in the order of `allocation_parts`.
using Allocation = std::array<double, 4>;

/// Also their keys in JSON. "Unavailable" is what is down, or idle on a drained or paused node.
inline constexpr std::array<const char*, 4> allocation_parts{"owners", "jobs", "free", "unavailable"};
constexpr std::size_t free_part = 2;

double total_of(const Allocation& allocation);

/// The use of one resource.
struct ResourceUse {
  struct Sample {
    Span time;
    Allocation parts{};
  };

  QString title;
  Unit unit = Unit::cores;
  Allocation now{};
  std::vector<Sample> past;

  /// Null in a gap.
  const Sample* at(double time) const;
  /// Rounded, since a fraction of a core says nothing about a pool.
  QString format(double amount) const;
  QString csv() const;
};

/// Cores, memory, disk and GPUs.
using PoolUse = std::array<ResourceUse, 4>;

/// With titles and units alone.
PoolUse empty_pool_use();

}  // namespace blomers::gui
