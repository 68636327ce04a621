// The kinds of resource that are reported on, and the states that a report can be in.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace blomers::reports {

/// The history stores these numbers.
enum class Resource : std::uint8_t {
  cpu,
  memory,
  network,
  storage,
  software,
  watch,
  statsd,
  gpu,
  processes,
  system
};

inline constexpr std::array all_resources{
    Resource::cpu,   Resource::memory, Resource::network, Resource::storage,   Resource::software,
    Resource::watch, Resource::statsd, Resource::gpu,     Resource::processes, Resource::system};
/// Those that every node may have, and that have a subtree in the MIB.
inline constexpr std::array standard_resources{Resource::cpu, Resource::memory, Resource::network,
                                               Resource::storage, Resource::software};
/// Those that can be read from an SNMP device.
inline constexpr std::array device_resources{Resource::cpu,     Resource::memory,   Resource::network,
                                             Resource::storage, Resource::software, Resource::system};

/// One `Value` for each resource.
template <class Value>
struct PerResource {
  std::array<Value, all_resources.size()> values{};

  Value& operator[](Resource resource) { return values[static_cast<std::size_t>(resource)]; }
  const Value& operator[](Resource resource) const { return values[static_cast<std::size_t>(resource)]; }
};

enum class Status : std::uint8_t {
  ok,
  stale,   ///< no answer in time; any values are the last that were known
  absent,  ///< the node does not have it, or does not show it
  failed   ///< it could not be read
};

std::string_view name_of(Resource resource);
std::string_view name_of(Status status);

/// Throws an InputError that lists the names.
Resource parse_resource(std::string_view name);

}  // namespace blomers::reports
