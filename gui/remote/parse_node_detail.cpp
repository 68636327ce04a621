// A snapshot as the rows of the Node view.

#include "core/json.hpp"
#include "gui/remote/parse.hpp"

namespace blomers::gui {
namespace {

/// A list of the known facts about a JSON object, separated by commas.
class Description {
 public:
  explicit Description(const Json& object) : object_(object) {}

  Description& add(const QString& fact) {
    if (!fact.isEmpty()) known_ << fact;
    return *this;
  }
  Description& text(std::string_view key) { return add(text_in(object_, key)); }
  Description& flag(std::string_view key, const QString& words) {
    return add(member(object_, key) == true ? words : "");
  }
  Description& number(std::string_view key, Unit unit, const QString& pattern = "%1") {
    const std::optional<double> value = number_in(object_, key);
    return add(value ? pattern.arg(format_value(*value, unit)) : "");
  }

  /// Adds nothing if nothing is known of a part that has no name either.
  void append_to(std::vector<Row>& rows, const QString& part, const QString& name) const {
    if (known_.isEmpty() && name.isEmpty()) return;
    const bool stale = status_in(object_) == Status::stale;
    rows.push_back({part + name,
                    {{part},
                     {name},
                     {known_.join(", ") + (stale ? " (stale)" : ""), stale ? Tone::stale : Tone::plain}}});
  }

 private:
  const Json& object_;
  QStringList known_;
};

std::vector<Row> hardware_rows(const Json& reports) {
  const Json& software = member(reports, "software");
  const Json& cpu = member(reports, "cpu");
  std::vector<Row> rows;
  Description(software)
      .text("kernel")
      .text("architecture")
      .append_to(rows, "System", text_in(software, "system"));
  Description(cpu)
      .number("count", Unit::count, "%1 online")
      .number("limit_cores", Unit::cores, "limited to %1")
      .number("frequency_hertz", Unit::hertz)
      .number("used", Unit::share, "%1 used")
      .number("load1", Unit::cores, "load %1")
      .append_to(rows, "Processors", text_in(cpu, "model"));
  Description(member(reports, "memory"))
      .number("total_bytes", Unit::bytes)
      .number("limit_bytes", Unit::bytes, "limited to %1")
      .number("available_bytes", Unit::bytes, "%1 available")
      .number("swap_total_bytes", Unit::bytes, "%1 of swap")
      .append_to(rows, "Memory", "");
  for (const Json& link : list_in(member(reports, "network"), "items")) {
    Description(link)
        .add(member(link, "state") == "unknown" ? "" : text_in(link, "state"))
        .flag("loopback", "loopback")
        .number("speed_bytes_per_second", Unit::bytes_per_second, "up to %1")
        .number("receive_bytes_per_second", Unit::bytes_per_second, "%1 in")
        .number("transmit_bytes_per_second", Unit::bytes_per_second, "%1 out")
        .append_to(rows, "Interface", text_in(link, "name"));
  }
  for (const Json& mount : list_in(member(reports, "storage"), "items")) {
    Description(mount)
        .text("device")
        .text("type")
        .number("total_bytes", Unit::bytes)
        .number("available_bytes", Unit::bytes, "%1 available")
        .flag("read_only", "read-only")
        .flag("work", "holds the work folder")
        .append_to(rows, "File system", text_in(mount, "name"));
  }
  for (const Json& disk : list_in(member(reports, "storage"), "devices")) {
    Description(disk)
        .number("busy", Unit::share, "%1 busy")
        .number("read_bytes_per_second", Unit::bytes_per_second, "%1 read")
        .number("write_bytes_per_second", Unit::bytes_per_second, "%1 written")
        .append_to(rows, "Disk", text_in(disk, "name"));
  }
  for (const Json& gpu : list_in(member(reports, "gpu"), "items")) {
    Description(gpu)
        .text("model")
        .text("error")
        .number("used", Unit::share, "%1 used")
        .number("total_bytes", Unit::bytes)
        .number("available_bytes", Unit::bytes, "%1 available")
        .number("temperature_celsius", Unit::celsius)
        .number("power_watts", Unit::watts)
        .append_to(rows, "GPU", text_in(gpu, "name"));
  }
  return rows;
}

Cell health_cell(Status status) {
  constexpr std::array signs{"● ", "▲ ", "", "✕ "};
  constexpr std::array tones{Tone::good, Tone::warning, Tone::absent, Tone::bad};
  const auto index = static_cast<std::size_t>(status);
  return {signs[index] + to_qt(name_of(status)), tones[index]};
}

Row health_row(const QString& name, const Json& report, double now) {
  const Json& health = member(report, "health");
  const std::optional<double> time = number_in(report, "time");
  return {name,
          {{name},
           health_cell(status_in(report)),
           time_cell(time > 0 ? time : std::nullopt, now),
           number_cell(number_in(report, "interval"), Unit::seconds),
           number_cell(number_in(health, "samples"), Unit::count),
           number_cell(number_in(health, "failures"), Unit::count),
           number_cell(number_in(health, "duration"), Unit::seconds),
           {text_in(report, "error")}}};
}

}  // namespace

NodeDetail read_detail(const Json& snapshot) {
  const Json& reports = member(snapshot, "resources");
  const double now = number_in(snapshot, "time").value_or(0);
  NodeDetail detail{.hardware = hardware_rows(reports)};
  for (const auto& entry : reports.items())
    detail.health.push_back(health_row(to_qt(entry.key()), entry.value(), now));
  if (snapshot.contains("history"))
    detail.health.push_back(health_row("history", member(snapshot, "history"), now));

  const Json& software = member(reports, "software");
  for (const Json& package : list_in(software, "items")) {
    const QString name = text_in(package, "name");
    detail.software.push_back({name, {{name}, {text_in(package, "version")}, {text_in(package, "origin")}}});
  }
  if (detail.software.empty()) {
    const QString error = text_in(software, "error");
    detail.software_notice =
        error.isEmpty() ? "This node lists no software. See that software.enabled is true in its settings."
                        : error;
  }
  return detail;
}

}  // namespace blomers::gui
