// Whatever an agent sends as a report, the scheduler can keep it, and write it as JSON and as metrics.
#include <cstdint>

#include "core/error.hpp"
#include "core/json.hpp"
#include "reports/flat/flat_report.hpp"
#include "reports/formats/json.hpp"
#include "reports/formats/prometheus.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers;
  Json json;
  try {
    json = parse_json({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    return 0;
  }
  reports::PerResource<std::shared_ptr<const reports::FlatReport>> kept;
  reports::PerResource<bool> heard;
  for (const reports::Resource resource : reports::all_resources) {
    kept[resource] = std::make_shared<const reports::FlatReport>(resource, json, Timestamp{});
    heard[resource] = true;
    reports::JsonWriter writer;
    write_json(writer, *kept[resource]);
    parse_json(writer.take());
  }
  reports::PrometheusPage().add({}, kept, heard);
  return 0;
}
