// Something that happened to a resource: an item came or went, or a threshold was crossed.
#pragma once

#include <string>
#include <string_view>

#include "core/clock.hpp"
#include "reports/resource.hpp"

namespace blomers::reports {

/// The history stores these numbers.
enum class EventKind : std::uint8_t { appeared = 0, gone = 1, exceeded = 2, recovered = 3 };

constexpr std::string_view name_of(EventKind kind) {
  constexpr std::array<std::string_view, 4> names{"appeared", "gone", "exceeded", "recovered"};
  return names[static_cast<std::size_t>(kind)];
}

struct Event {
  EventKind kind = EventKind::appeared;
  Timestamp time;
  std::string node;  ///< its name
  Resource resource = Resource::cpu;
  std::string item;  ///< an interface, mount point or disk; empty for the resource as a whole
  // For a threshold:
  double value = 0;  ///< the share that is used
  double threshold = 0;
};

}  // namespace blomers::reports
