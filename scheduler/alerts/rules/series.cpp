#include "scheduler/alerts/rules/series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/settings/keys.hpp"
#include "core/text.hpp"

namespace blomers::alerts {
namespace {

using reports::FlatItem;
using reports::FlatReport;
using reports::Unit;
using MaybeNumber = std::optional<double>;

MaybeNumber share_in_use(MaybeNumber free, MaybeNumber total) {
  return free && total > 0 ? MaybeNumber(1 - *free / *total) : std::nullopt;
}

MaybeNumber space_in_use(const FlatReport& report, const FlatItem& item) {
  return share_in_use(report.number(item, "available_bytes"), report.number(item, "total_bytes"));
}

MaybeNumber inodes_in_use(const FlatReport& report, const FlatItem& item) {
  return share_in_use(report.number(item, "inodes_available"), report.number(item, "inodes"));
}

MaybeNumber swap_in_use(const FlatReport& report, const FlatItem& item) {
  return share_in_use(report.number(item, "swap_free_bytes"), report.number(item, "swap_total_bytes"));
}

MaybeNumber link_is_up(const FlatReport& /*report*/, const FlatItem& item) {
  const std::string_view state = item.text("state");
  if (state != "up" && state != "down") return std::nullopt;
  return state == "up" ? 1 : 0;
}

/// A cgroup that has gone gives no count at all.
MaybeNumber none_if_absent(const FlatReport& /*report*/, const FlatItem& item) {
  return item.status == reports::Status::absent ? MaybeNumber(0) : std::nullopt;
}

MaybeNumber node_total(const FlatReport& report, const FlatItem& item, std::string_view field) {
  if (!item.kind().empty()) return std::nullopt;
  MaybeNumber sum;
  for (const FlatItem& link : report.items().subspan(1)) {
    const MaybeNumber rate = report.number(link, field);
    if (rate && report.number(link, "loopback") != 1) sum = sum.value_or(0) + *rate;
  }
  return sum;
}

MaybeNumber total_received(const FlatReport& report, const FlatItem& item) {
  return node_total(report, item, "receive_bytes_per_second");
}

MaybeNumber total_transmitted(const FlatReport& report, const FlatItem& item) {
  return node_total(report, item, "transmit_bytes_per_second");
}

struct SeriesNotes {
  std::string_view name;
  std::string_view words;
  std::string_view quantity;
  Series::Derivation derive = nullptr;
};

/// A field that is named here can be watched even if it has no history.
constexpr std::array<SeriesNotes, 22> series_notes{{
    {"cpu.used", "CPU use", "cpu"},
    {"cpu.load1", "the load", "cpu"},
    {"cpu.load5", "the load over 5 minutes", "cpu"},
    {"cpu.load15", "the load over 15 minutes", "cpu"},
    {"memory.used", "memory use", "memory", space_in_use},
    {"memory.available_bytes", "available memory", "memory"},
    {"memory.swap_used", "swap use", "swap", swap_in_use},
    {"memory.swap_free_bytes", "free swap", "swap"},
    {"network.up", "", "", link_is_up},
    {"network.speed_bytes_per_second", "the link speed", ""},
    {"network.receive_bytes_per_second", "incoming traffic", "", total_received},
    {"network.transmit_bytes_per_second", "outgoing traffic", "", total_transmitted},
    {"storage.used", "disk use", "space", space_in_use},
    {"storage.available_bytes", "free disk", "space"},
    {"storage.inodes_used", "inode use", "inodes", inodes_in_use},
    {"storage.inodes_available", "the number of free inodes", "inodes"},
    {"watch.processes", "the number of processes", "", none_if_absent},
    {"gpu.used", "GPU use", ""},
    {"gpu.temperature_celsius", "GPU temperature", ""},
    {"gpu.memory_used", "GPU memory use", "gpu memory", space_in_use},
    {"gpu.available_bytes", "free GPU memory", "gpu memory"},
    {"system.temperature_celsius", "the temperature", ""},
}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> short_series_names{{
    {"memory.available", "memory.available_bytes"},
    {"storage.available", "storage.available_bytes"},
    {"network.receive", "network.receive_bytes_per_second"},
    {"network.transmit", "network.transmit_bytes_per_second"},
    {"gpu.temperature", "gpu.temperature_celsius"},
}};

void add_series(std::vector<Series>& all, reports::Resource resource, const reports::ItemFields& kind) {
  for (const reports::Field& field : kind.fields) {
    const std::string name = fmt::format("{}.{}", name_of(resource), field.metric.name);
    const bool has_history =
        field.type == reports::Field::Type::number && field.metric.use == reports::Metric::Use::series;
    if (!has_history && std::ranges::count(series_notes, name, &SeriesNotes::name) == 0) continue;
    const auto known = std::ranges::find(all, name, &Series::name);
    Series& series = known != all.end()
                         ? *known
                         : all.emplace_back(Series{name, resource, field.metric.unit, field.metric.help});
    if (kind.list.kind.empty()) {
      series.own_field = &field;
    } else {
      series.items = &kind;
      series.item_field = &field;
    }
  }
}

std::vector<Series> list_series() {
  using reports::Resource;
  std::vector<Series> all;
  for (const Resource resource : reports::all_resources) {
    for (const reports::ItemFields& kind : reports::fields_of(resource)) add_series(all, resource, kind);
    if (resource != Resource::gpu) continue;
    all.push_back({.name = "gpu.memory_used",
                   .resource = resource,
                   .unit = Unit::share,
                   .help = "The GPU's memory in use",
                   .items = &reports::fields_of(resource).back()});
  }
  for (Series& series : all) {
    const auto* const notes = std::ranges::find(series_notes, series.name, &SeriesNotes::name);
    if (notes == series_notes.end()) continue;
    series.words = notes->words;
    series.quantity = notes->quantity;
    series.derive = notes->derive;
  }
  return all;
}

}  // namespace

std::optional<double> Series::value(const FlatReport& report, const FlatItem& item) const {
  if (!item.is_fresh()) return std::nullopt;
  const reports::Field* const field = item.fields == items ? item_field : own_field;
  const MaybeNumber number = field != nullptr ? report.number(item, *field) : std::nullopt;
  return number || derive == nullptr ? number : derive(report, item);
}

std::string Series::format(double level) const {
  switch (unit) {
    case Unit::share:
      return fmt::format("{:.3g}%", 100 * level);
    case Unit::bytes:
      return format_bytes({std::llround(std::clamp(level, 0.0, 0x1p62))});
    case Unit::bytes_per_second:
      return format_rate({level});
    case Unit::seconds:
      return format_duration(Seconds{level});
    case Unit::celsius:
      return fmt::format("{:.3g} °C", level);
    case Unit::watts:
      return fmt::format("{:.4g} W", level);
    default:
      return std::abs(level) < 1000 ? fmt::format("{:.3g}", level) : fmt::format("{:.0f}", level);
  }
}

double Series::parse(std::string_view text) const {
  switch (unit) {
    case Unit::share:
      return text == "0" || text == "0%" ? 0 : settings::read_share(text);
    case Unit::bytes:
      return static_cast<double>(parse_bytes(text).count);
    case Unit::bytes_per_second:
      return parse_rate(text).count;
    case Unit::seconds:
      return parse_duration(text).count();
    default:
      if (const MaybeNumber number = parse_number<double>(trim(text))) return *number;
      throw InputError(in_quotes(text) + " should be a number, with no unit");
  }
}

const std::vector<Series>& all_series() {
  static const std::vector<Series> all = list_series();
  return all;
}

const Series& find_series(std::string_view name) {
  std::string wanted = to_lower(trim(name));
  for (const auto& [brief, whole] : short_series_names) {
    if (wanted == brief) wanted = whole;
  }
  std::vector<std::string_view> names;
  for (const Series& series : all_series()) {
    if (series.name == wanted) return series;
    names.emplace_back(series.name);
  }
  throw InputError(fmt::format("{} is not one of those that \"blomers alerts metrics\" lists{}",
                               in_quotes(name), did_you_mean(wanted, names)));
}

bool is_read_only(const FlatReport& report, const FlatItem& item) {
  // An SNMP device does not say that its snap images are.
  return item.kind() == "mount" && (report.number(item, "read_only") == 1 || item.name.starts_with("/snap/"));
}

}  // namespace blomers::alerts
