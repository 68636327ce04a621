#include "cli/output/device_tables.hpp"

#include <fmt/core.h>

#include "cli/output/table.hpp"
#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace blomers::cli {
namespace {

std::string device_text(const Json& device, std::string_view key) {
  return optional_member<std::string>(device, key).value_or("");
}

std::string device_duration(const Json& device, std::string_view key, const char* if_missing) {
  const auto seconds = optional_member<double>(device, key);
  return seconds ? format_duration(Seconds{*seconds}) : if_missing;
}

/// A sysDescr may have several long lines.
std::string short_description(const Json& device) {
  constexpr std::size_t longest = 60;
  const std::string whole = device_text(device, "description");
  const std::string_view start =
      utf8_prefix(std::string_view(whole).substr(0, whole.find_first_of("\r\n")), longest);
  return std::string(start) + (start.size() < whole.size() ? "..." : "");
}

std::string reading_summary(const std::string& resource, const Json& report) {
  if (member(report, "status") != "ok")
    return fmt::format("{}: {}", device_text(report, "status"), device_text(report, "error"));
  const std::size_t items = member(report, "items").size();
  if (resource == "network") return counted(items, "interface");
  if (resource == "storage") return counted(items, "file system");
  if (resource == "software") return counted(items, "package");
  const auto used = optional_member<double>(report, "used");
  std::string text = used ? fmt::format("{:.0f}% used", *used * 100) : "use not known yet";
  if (const auto count = optional_member<std::size_t>(report, "count"))
    text += " of " + counted(*count, "processor");
  if (const auto total = optional_member<std::int64_t>(report, "total_bytes"))
    text += " of " + format_bytes({*total});
  return text;
}

}  // namespace

std::string device_table(const Json& devices) {
  Table table({"DEVICE", "ADDRESS", "VIA", "LOCATION", "ROLE", "STATUS", ">INTERVAL", ">UPTIME", ""});
  for (const Json& device : devices) {
    const std::string error = device_text(device, "error");
    const std::string site = device_text(device, "site");
    table.add({device_text(device, "name"), device_text(device, "address"), device_text(device, "via"),
               site.empty() ? device_text(device, "location") : site, device_text(device, "role"),
               device_text(device, "status"), device_duration(device, "interval", "-"),
               device_duration(device, "uptime_seconds", "-"),
               error.empty() ? short_description(device) : error});
  }
  return table.empty() ? "" : table.to_string();
}

std::string discovered_table(const Json& devices) {
  Table table({"ADDRESS", "NAME", "STATE", "LOCATION", "DESCRIPTION"});
  for (const Json& device : devices) {
    const char* state = device.contains("known")          ? "polled"
                        : member(device, "added") == true ? "added"
                                                          : "new";
    table.add({device_text(device, "address"), device_text(device, "name"), state,
               device_text(device, "location"), short_description(device)});
  }
  return table.empty() ? "" : table.to_string();
}

std::string describe_device_test(const Json& result) {
  const std::string via = device_text(result, "via");
  const std::string who = device_text(result, "address") + (via.empty() ? "" : ", asked by " + via + ',');
  if (member(result, "status") != "ok")
    return printable(fmt::format("{} is down: {}", who, device_text(result, "error"))) + '\n';

  std::string text = printable(who) + " answers.\n";
  const auto add_line = [&text](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("  {:<12} {}\n", label, printable(value));
  };
  add_line("sysName", device_text(result, "host_name"));
  add_line("sysLocation", device_text(result, "location"));
  add_line("sysDescr", short_description(result));
  add_line("sysObjectID", device_text(result, "object_id"));
  add_line("uptime", device_duration(result, "uptime_seconds", ""));
  for (const std::string& profile : string_list_member(result, "profiles")) add_line("profile", profile);
  for (const std::string resource : {"cpu", "memory", "network", "storage", "software"})
    add_line(resource, reading_summary(resource, member(member(result, "resources"), resource)));
  return text;
}

}  // namespace blomers::cli
