// Something that happened to a resource: an item came or went, a threshold was crossed, and so on.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "core/clock.hpp"
#include "reports/values.hpp"

namespace blomers::reports {

/// The history stores these numbers.
enum class EventKind : std::uint8_t {
  appeared = 0,
  gone = 1,
  exceeded = 2,
  recovered = 3,
  rebooted = 4,
  oom_killed = 5,
  top = 6  ///< who uses the node most, from now on; see top_events.hpp
};

inline constexpr std::array<std::string_view, 7> event_kind_names{
    "appeared", "gone", "exceeded", "recovered", "rebooted", "oom_killed", "top"};

constexpr std::string_view name_of(EventKind kind) {
  return event_kind_names[static_cast<std::size_t>(kind)];
}

/// Events of the kind `top` far outnumber the others, so they are asked for apart.
enum class EventChoice : std::uint8_t { ordinary, top };

constexpr EventChoice choice_of(EventKind kind) {
  return kind == EventKind::top ? EventChoice::top : EventChoice::ordinary;
}

struct Event {
  EventKind kind = EventKind::appeared;
  Timestamp time;
  std::string node;  ///< its name
  Resource resource = Resource::cpu;
  std::string item;  ///< an interface, mount point, disk or top process; empty for the resource as a whole
  double value = 0;  ///< the share that is used, or the number of processes that were killed
  double threshold = 0;
  std::shared_ptr<const Processes> top;  ///< for that kind alone, and then never null
};

}  // namespace blomers::reports
