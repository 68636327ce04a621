#include "reports/resource.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::reports {
namespace {

constexpr std::array<std::string_view, all_resources.size()> resource_names{
    "cpu", "memory", "network", "storage", "software", "watch", "statsd", "gpu", "processes", "system"};
constexpr std::array<std::string_view, 4> status_names{"ok", "stale", "absent", "failed"};

}  // namespace

std::string_view name_of(Resource resource) {
  return resource_names[static_cast<std::size_t>(resource)];
}

std::string_view name_of(Status status) {
  return status_names[static_cast<std::size_t>(status)];
}

Resource parse_resource(std::string_view name) {
  for (const Resource resource : all_resources) {
    if (equals_ignoring_case(trim(name), name_of(resource))) return resource;
  }
  throw InputError(
      fmt::format("{} is not a resource; choose from {}", in_quotes(name), fmt::join(resource_names, ", ")));
}

}  // namespace blomers::reports
