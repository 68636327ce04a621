#include "cli/standalone/this_machine.hpp"

#include <filesystem>

#include "core/json.hpp"
#include "core/system.hpp"
#include "reports/formats/json.hpp"
#include "subagents/cpu/source.hpp"
#include "subagents/memory/source.hpp"
#include "subagents/software/source.hpp"

namespace blomers::dispatch {
namespace {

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

}  // namespace

void enter_this_machine(nodes::NodeRegistry& registry) {
  using reports::Resource;
  const std::string address = "localhost:0";
  const std::string id = "this-machine";
  Json cpu = report_of(Resource::cpu, *subagents::make_cpu_source({}));
  cpu["used"] = 0;
  Json memory = report_of(Resource::memory, *subagents::make_memory_source({}));
  memory["available_bytes"] = Json(member(memory, "total_bytes"));

  registry.agent_up(address, "", {{id, host_name(), "", {"cpu", "memory", "storage", "software"}}});
  const Timestamp now = system_clock().utc();
  registry.apply_report(address, id, "software",
                        report_of(Resource::software, *subagents::make_software_source({})), now);
  registry.apply_report(address, id, "storage", storage_here(), now);
  registry.apply_report(address, id, "memory", memory, now);
  registry.apply_report(address, id, "cpu", cpu, now);
}

}  // namespace blomers::dispatch
