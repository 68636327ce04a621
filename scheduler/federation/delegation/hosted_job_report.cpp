#include "scheduler/federation/delegation/hosted_job_report.hpp"

#include "core/error.hpp"
#include "core/json.hpp"

namespace blomers::federation {

std::string HostedJobReport::to_text() const {
  Json json{{"pass", token}, {"engine", engine}, {"running", running},
            {"done", done},  {"failed", failed}, {"skipped", skipped}};
  if (expected_end) json["expected_end"] = static_cast<std::int64_t>(std::ceil(unix_seconds(*expected_end)));
  if (!estimated) json["estimated"] = false;
  return dump_json(json);
}

HostedJobReport HostedJobReport::parse(const std::string& text) {
  try {
    const Json json = parse_json(text);
    const auto count = [&](const char* key) { return std::max(required_member<int>(json, key), 0); };
    HostedJobReport report{required_member<std::string>(json, "pass"),
                           required_member<std::string>(json, "engine"),
                           count("running"),
                           count("done"),
                           count("failed"),
                           count("skipped")};
    if (const auto end = optional_member<std::uint32_t>(json, "expected_end"))
      report.expected_end = from_unix_seconds(*end);
    report.estimated = member(json, "estimated") != false;
    return report;
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace blomers::federation
