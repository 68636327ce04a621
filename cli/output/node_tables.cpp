#include "cli/output/node_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output/table.hpp"
#include "core/clock.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::cli {
namespace {

std::string free_of_total(const Json& space) {
  const auto available = optional_member<std::int64_t>(space, "available_bytes");
  const auto total = optional_member<std::int64_t>(space, "total_bytes");
  if (const auto used = optional_member<double>(space, "used"); used && !total)
    return fmt::format("{:.0f}%", (1 - *used) * 100);
  if (total && !available) return "? / " + format_bytes({*total});
  return total ? fmt::format("{} / {}", format_bytes({*available}), format_bytes({*total})) : "-";
}

std::string measure_cell(const Json& object, std::string_view key, std::string_view unit, double scale = 1) {
  const auto value = optional_member<double>(object, key);
  return value ? fmt::format("{:.0f}{}", *value * scale, unit) : "-";
}

/// What is offered, less what our tasks hold.
int left_free(const Json& node, std::string_view key) {
  return std::max(0, optional_member<int>(member(node, "offered"), key).value_or(0) -
                         optional_member<int>(member(node, "held"), key).value_or(0));
}

std::ptrdiff_t gpus_of_node(const Json& node) {
  const Json& gpus = member(node, "gpus");
  return std::count_if(gpus.begin(), gpus.end(),
                       [](const Json& gpu) { return member(gpu, "state") != "integrated"; });
}

std::string held_cell(const Json& held) {
  std::vector<std::string> parts;
  if (const int cores = optional_member<int>(held, "cores").value_or(0))
    parts.push_back(counted(cores, "core"));
  if (const std::int64_t memory = optional_member<std::int64_t>(held, "memory_bytes").value_or(0))
    parts.push_back(format_bytes({memory}));
  if (const int gpus = optional_member<int>(held, "gpus").value_or(0)) parts.push_back(counted(gpus, "GPU"));
  return parts.empty() ? "-" : fmt::format("{}", fmt::join(parts, ", "));
}

/// Empty for a drain of which the status says all.
std::string drain_text(const Json& drain, bool is_drained) {
  const Timestamp from = from_unix_seconds(drain.value("from", 0.0));
  const auto until = optional_member<double>(drain, "until");
  std::string reason = drain.value("reason", "");
  if (is_drained && !until && from <= system_clock().utc()) return reason;
  std::string text = "drained from " + format_local_time(from);
  if (until) text += " until " + format_local_time(from_unix_seconds(*until));
  return reason.empty() ? text : fmt::format("{}: {}", text, reason);
}

std::string remarks_on(const Json& node) {
  std::vector<std::string> remarks{node.value("error", "")};
  for (const Json& drain : member(node, "drains"))
    remarks.push_back(drain_text(drain, member(node, "status") == "drained"));
  if (const Json& gpu = member(node, "gpu"); member(gpu, "status") == "failed")
    remarks.push_back(gpu.value("error", ""));
  // That a node is down is said already.
  if (const Json& alert = member(node, "alert");
      member(alert, "silenced") == false && member(node, "status") != "stale")
    remarks.push_back(fmt::format("{}: {}", alert.value("severity", ""), alert.value("message", "")));
  std::erase(remarks, "");
  return fmt::format("{}", fmt::join(remarks, "; "));
}

std::vector<std::string> node_row(const Json& node, bool with_gpus) {
  const auto count = optional_member<int>(member(node, "cpu"), "count");
  const auto speed = optional_member<double>(member(node, "offered"), "speed");
  const std::string status = node.value("status", "");
  const bool monitored = member(node, "role") == "monitor";
  std::vector<std::string> row{
      node.value("name", ""),
      node.value("site", ""),
      status == "stale"             ? "down"
      : monitored && status == "ok" ? "monitored"
                                    : status,
      count && !monitored ? fmt::format("{} / {}", left_free(node, "cores"), *count) : "-",
      measure_cell(member(node, "cpu"), "used", "%", 100),
      speed ? fmt::format("{:.3g}", *speed) : "-",
      free_of_total(member(node, "memory")),
      free_of_total(member(node, "storage"))};
  if (with_gpus)
    row.push_back(gpus_of_node(node) > 0 ? fmt::format("{} / {}", left_free(node, "gpus"), gpus_of_node(node))
                                         : "-");
  row.insert(row.end(), {held_cell(member(node, "held")), remarks_on(node)});
  return row;
}

std::string gpu_state(const Json& node, const Json& planned, const Json& measured) {
  if (planned.is_null()) return member(measured, "status") == "ok" ? "not offered" : "failed";
  const std::string state = planned.value("state", "");
  const Json& held = member(member(node, "held"), "gpu_ids");
  const bool is_held = std::find(held.begin(), held.end(), member(planned, "id")) != held.end();
  if (state == "offered" && is_held) return "held";
  if (state == "offered") return node.contains("offered") ? "free" : "not offered";
  return state == "contended" && !is_held ? "busy" : state;
}

/// Either may be null.
std::vector<std::string> gpu_row(const Json& node, const Json& planned, const Json& measured) {
  const Json& best = planned.is_null() ? measured : planned;
  const auto declared_memory = optional_member<std::int64_t>(planned, "memory_bytes");
  return {node.value("name", ""),
          optional_member<std::string>(measured, "name").value_or("declared"),
          best.value("id", ""),
          gpu_state(node, planned, measured),
          best.value("model", ""),
          measure_cell(measured, "used", "%", 100),
          measured.is_null() && declared_memory ? "- / " + format_bytes({*declared_memory})
                                                : free_of_total(measured),
          measure_cell(measured, "temperature_celsius", " °C"),
          measure_cell(measured, "power_watts", " W"),
          measure_cell(measured, "other_processes", ""),
          optional_member<std::string>(measured, "error").value_or("")};
}

}  // namespace

std::string node_table(const Json& nodes) {
  const bool with_gpus = std::any_of(nodes.begin(), nodes.end(), gpus_of_node);
  std::vector<std::string> headings{"NODE", "LOCATION", "STATUS",       ">CORES FREE",
                                    ">CPU", ">SPEED",   ">MEMORY FREE", ">DISK FREE"};
  if (with_gpus) headings.emplace_back(">GPUS FREE");
  headings.insert(headings.end(), {"HELD BY TASKS", ""});
  Table table(std::move(headings));
  for (const Json& node : nodes) table.add(node_row(node, with_gpus));
  return table.empty() ? "" : table.to_string();
}

std::string gpu_table(const Json& nodes) {
  Table table({"NODE", "GPU", "ID", "STATE", "MODEL", ">USED", ">MEMORY FREE", ">TEMPERATURE", ">POWER",
               ">OTHERS", ""});
  for (const Json& node : nodes) {
    const Json& listed = member(node, "gpus");
    std::vector<Json> planned(listed.begin(), listed.end());
    for (const Json& measured : member(member(node, "gpu"), "items")) {
      const auto same = std::ranges::find_if(planned, [&](const Json& gpu) {
        return member(gpu, "id") == member(measured, "id") &&
               member(gpu, "vendor") == member(measured, "vendor");
      });
      table.add(gpu_row(node, same != planned.end() ? *same : Json(), measured));
      if (same != planned.end()) planned.erase(same);
    }
    for (const Json& declared : planned) table.add(gpu_row(node, declared, Json()));
  }
  return table.empty() ? "" : table.to_string();
}

}  // namespace blomers::cli
