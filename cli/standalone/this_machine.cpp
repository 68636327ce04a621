#include "cli/standalone/this_machine.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "reports/formats/json.hpp"
#include "subagents/cpu/source.hpp"
#include "subagents/gpu/source.hpp"
#include "subagents/memory/source.hpp"
#include "subagents/software/source.hpp"

namespace blomers::dispatch {
namespace {

constexpr const char* own_address = "localhost:0";
constexpr const char* own_id = "this-machine";

Json report_of(reports::Resource resource, subagents::Source& source) {
  reports::JsonWriter text;
  write_json(text, reports::Report{source.sample(system_clock().monotonic()), resource});
  return parse_json(text.take());
}

Json storage_here() {
  std::error_code failure;
  const std::uintmax_t free = std::filesystem::space(".", failure).available;
  if (failure) return {{"status", "absent"}};
  const Json folder{{"status", "ok"}, {"work", true}, {"total_bytes", free}, {"available_bytes", free}};
  return {{"status", "ok"}, {"items", Json::array({folder})}};
}

/// As if nobody were using them.
Json idle_gpus(Json report) {
  for (Json& item : report["items"]) {
    for (const char* sign : {"used", "available_bytes", "task_processes", "other_processes"})
      item.erase(sign);
  }
  return report;
}

Json only_visible(Json report, std::string_view visible) {
  const std::vector<std::string_view> ids = split(visible, ", ");
  std::erase_if(report["items"].get_ref<Json::array_t&>(), [&](const Json& item) {
    return std::ranges::none_of(ids,
                                [&](std::string_view id) { return item["id"] == id || item["uuid"] == id; });
  });
  return report;
}

}  // namespace

void enter_this_machine(nodes::NodeRegistry& registry) {
  using reports::Resource;
  const std::string address = own_address;
  const std::string id = own_id;
  Json cpu = report_of(Resource::cpu, *subagents::make_cpu_source({}));
  cpu["used"] = 0;
  Json memory = report_of(Resource::memory, *subagents::make_memory_source({}));
  memory["available_bytes"] = Json(member(memory, "total_bytes"));

  registry.agent_up(address, "", {{id, host_name(), "", {"cpu", "memory", "storage", "software", "gpu"}}});
  const Timestamp now = system_clock().utc();
  registry.apply_report(address, id, "software",
                        report_of(Resource::software, *subagents::make_software_source({})), now);
  registry.apply_report(address, id, "storage", storage_here(), now);
  registry.apply_report(address, id, "memory", memory, now);
  registry.apply_report(address, id, "cpu", cpu, now);
}

void enter_this_machines_gpus(nodes::NodeRegistry& registry) {
  Json report = report_of(reports::Resource::gpu, *subagents::make_gpu_source({}));
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    report = idle_gpus(only_visible(std::move(report), visible));
  } else {
    nodes::Measurements measured;
    measured.apply("gpu", report);
    nodes::GpuOffer offer;
    offer.update(measured.gpu, {}, system_clock().utc());
    if (std::ranges::count(offer.gpus(), model::Gpu::State::offered, &model::Gpu::state) == 0)
      report = idle_gpus(std::move(report));
  }
  registry.apply_report(own_address, own_id, "gpu", report, system_clock().utc());
}

}  // namespace blomers::dispatch
