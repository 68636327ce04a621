#include "scheduler/nodes/listing_parts.hpp"

#include <array>

#include "core/json.hpp"
#include "planner/model/gpu_supply.hpp"

namespace blomers::nodes {

Json to_json(const Held& held) {
  return {{"tasks", held.tasks},
          {"cores", held.sizes.cores},
          {"memory_bytes", held.sizes.memory.count},
          {"disk_bytes", held.sizes.disk.count},
          {"gpus", std::ssize(held.gpu_ids) + held.unnamed_gpus},
          {"gpu_ids", held.gpu_ids}};
}

void add_gpus_and_drains(const model::Node& planned, Json& node) {
  constexpr std::array<std::string_view, 5> states{"offered", "contended", "busy", "failed", "integrated"};
  for (const model::Gpu& gpu : planned.gpus) {
    Json& json = node["gpus"].emplace_back(
        Json{{"id", gpu.id}, {"state", states.at(static_cast<std::size_t>(gpu.state))}});
    if (!gpu.vendor.empty()) json["vendor"] = gpu.vendor;
    if (!gpu.model.empty()) json["model"] = gpu.model;
    if (gpu.memory.count > 0) {
      json["memory_bytes"] = gpu.memory.count;
      json["offered_bytes"] = model::free_memory(gpu).count;
    }
  }
  if (node.contains("offered") && planned.resources.contains(model::gpu_resource))
    node["offered"]["gpus"] = model::suitable_gpus(planned, {});
  for (const auto& [from, until, reason] : planned.drains) {
    Json& json = node["drains"].emplace_back(Json{{"from", unix_seconds(from)}, {"reason", reason}});
    if (until) json["until"] = unix_seconds(*until);
  }
}

}  // namespace blomers::nodes
