// A snapshot as the rows of the Node view.

#include "core/json.hpp"
#include "gui/remote/parse.hpp"
#include "reports/formats/event_json.hpp"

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
    const std::optional<double> speed = number_in(link, "speed_bytes_per_second");
    Description(link)
        .add(member(link, "state") == "unknown" ? "" : text_in(link, "state"))
        .flag("loopback", "loopback")
        .add(speed > 0 ? format_link_speed(*speed) : "")
        .number("used", Unit::share, "%1 used")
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

Cell temperature_cell(const Json& sensor) {
  constexpr double margin = 5;
  const std::optional<double> degrees = number_in(sensor, "temperature_celsius");
  Cell cell = number_cell(degrees, Unit::celsius);
  if (const auto critical = number_in(sensor, "critical_celsius"); critical && degrees) {
    cell.hint = "Critical at " + format_value(*critical, Unit::celsius);
    if (*degrees >= *critical - margin) cell = {"▲ " + cell.text, Tone::bad, degrees, {}, cell.hint};
  }
  return cell;
}

std::vector<Row> sensor_rows(const Json& reports) {
  std::vector<Row> rows;
  for (const Json& gpu : list_in(member(reports, "gpu"), "items")) {
    const QString name = text_in(gpu, "name") + ": " + text_in(gpu, "model");
    const Gauge memory{Status::ok, number_in(gpu, "available_bytes"), number_in(gpu, "total_bytes")};
    Cell used = number_cell(number_in(gpu, "used"), Unit::share);
    used.share = used.order;
    if (status_in(gpu) == Status::failed) used = {"✕ failed", Tone::bad, {}, {}, text_in(gpu, "error")};
    const Gauge taken{Status::ok, memory.share() ? std::optional(*memory.total - *memory.free) : std::nullopt,
                      memory.total};
    rows.push_back({name, {{name}, temperature_cell(gpu), used, gauge_cell(taken, Unit::bytes)}});
  }
  for (const Json& sensor : list_in(member(reports, "system"), "items"))
    rows.push_back({text_in(sensor, "name"), {{text_in(sensor, "name")}, temperature_cell(sensor)}});
  return rows;
}

Activity activity_in(const Json& report) {
  if (report.contains("items")) return {number_in(report, "time"), reports::read_processes(report)};
  if (status_in(report) != Status::absent) return {.notice = capitalised(text_in(report, "error"))};
  return {.notice = "This node lists no processes. A device has none, and an agent needs processes.enabled."};
}

QStringList system_facts(const Json& system) {
  QStringList facts;
  const std::optional<double> uptime = number_in(system, "uptime_seconds");
  if (status_in(system) != Status::ok) return facts;
  if (uptime) facts << "up for " + format_age(*uptime);
  if (const QStringList users = names_in(system, "logins"); !users.isEmpty())
    facts << "logged in: " + users.join(", ");
  return facts;
}

}  // namespace

NodeDetail read_detail(const Json& snapshot) {
  const Json& reports = member(snapshot, "resources");
  const double now = number_in(snapshot, "time").value_or(0);
  NodeDetail detail{.hardware = hardware_rows(reports),
                    .sensors = sensor_rows(reports),
                    .activity = activity_in(member(reports, "processes")),
                    .facts = system_facts(member(reports, "system"))};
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
