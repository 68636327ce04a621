#include "gui/remote/parse.hpp"

#include <QSet>
#include <algorithm>

#include "core/json.hpp"
#include "reports/memory_mounts.hpp"

namespace blomers::gui {
namespace {

Gauge cpu_gauge(const Json& report) {
  Gauge gauge{.status = status_in(report),
              .total = number_in(report, "limit_cores"),
              .used = number_in(report, "used")};
  if (!gauge.total) gauge.total = number_in(report, "count");
  if (gauge.used && gauge.total) gauge.free = *gauge.total * (1 - *gauge.used);
  return gauge;
}

Gauge space_gauge(const Json& report) {
  return {status_in(report), number_in(report, "available_bytes"), number_in(report, "total_bytes"),
          number_in(report, "used")};
}

/// What only a scheduler knows of a node.
void read_scheduling(Node& node, const Json& entry) {
  const Json& held = member(entry, "held");
  node.tasks = count_in(held, "tasks");
  // A core that a task holds is not free, even while the task is idle.
  if (const auto offered = number_in(member(entry, "offered"), "cores"); offered && node.cpu.free)
    node.cpu.free = std::clamp(*offered - count_in(held, "cores"), 0.0, *node.cpu.total);
  if (const Json& gpus = list_in(entry, "gpus"); !gpus.empty()) {
    const int free = std::max(0, count_in(member(entry, "offered"), "gpus") - count_in(held, "gpus"));
    node.gpus = {Status::ok, free, static_cast<double>(gpus.size())};
  }
  if (const Json& alert = member(entry, "alert"); alert.is_object() && member(alert, "silenced") != true)
    node.alert = {text_in(alert, "rule"), text_in(alert, "message"), member(alert, "severity") == "critical"};
  for (const Json& drain : list_in(entry, "drains"))
    node.drains.push_back(
        {required_member<double>(drain, "from"), number_in(drain, "until"), text_in(drain, "reason")});
}

/// What a scheduler's list and an agent's snapshot say in the same way.
void read_common_reports(Node& node, const Json& reports) {
  node.cpu = cpu_gauge(member(reports, "cpu"));
  node.memory = space_gauge(member(reports, "memory"));
  node.storage = space_gauge(member(reports, "storage"));
  node.network = status_in(member(reports, "network"));
  node.received = number_in(member(reports, "network"), "receive_bytes_per_second");
  node.sent = number_in(member(reports, "network"), "transmit_bytes_per_second");
  node.system = text_in(member(reports, "software"), "system");
}

/// The file system of the work folder, or else the largest that is not in memory, as on an SNMP device.
Gauge work_space(const Json& storage) {
  const Json& mounts = list_in(storage, "items");
  const auto chosen = std::max_element(mounts.begin(), mounts.end(), [](const Json& a, const Json& b) {
    const auto rank = [](const Json& mount) {
      const bool in_memory = reports::is_memory_mount(text_in(mount, "name").toStdString(),
                                                      text_in(mount, "device").toStdString());
      return std::tuple(member(mount, "work") == true, !in_memory, number_in(mount, "total_bytes"));
    };
    return rank(a) < rank(b);
  });
  Gauge gauge = space_gauge(chosen != mounts.end() ? *chosen : storage);
  if (status_in(storage) != Status::ok) gauge.status = status_in(storage);
  return gauge;
}

/// Agents of version 0.1.0 give no total.
std::optional<double> total_traffic(const Json& network, std::string_view direction) {
  std::optional<double> total = number_in(network, direction);
  if (total) return total;
  for (const Json& link : list_in(network, "items")) {
    if (const auto rate = number_in(link, direction); rate && member(link, "loopback") != true)
      total = total.value_or(0) + *rate;
  }
  return total;
}

}  // namespace

QString text_in(const Json& object, std::string_view key) {
  return to_qt(optional_member<std::string>(object, key).value_or(""));
}

std::optional<double> number_in(const Json& object, std::string_view key) {
  return optional_member<double>(object, key);
}

const Json& list_in(const Json& object, std::string_view key) {
  const Json& list = member(object, key);
  if (!list.is_array() && !list.is_null()) refuse_member(key, "a list");
  return list;
}

QStringList texts_in(const Json& object, std::string_view key) {
  return to_qt_list(string_list_member(object, key));
}

QStringList names_in(const Json& object, std::string_view key) {
  QStringList names;
  for (const Json& entry : list_in(object, key)) names << text_in(entry, "name");
  return names;
}

int count_in(const Json& object, std::string_view key) {
  return optional_member<int>(object, key).value_or(0);
}

Status status_in(const Json& report) {
  for (const Status status : {Status::ok, Status::stale, Status::failed}) {
    if (optional_member<std::string>(report, "status") == name_of(status)) return status;
  }
  return Status::absent;
}

std::vector<Node> read_nodes(const Json& result) {
  std::vector<Node> nodes;
  QSet<QString> ids;
  for (const Json& entry : list_in(result, "nodes")) {
    Node node{.id = text_in(entry, "id"),
              .name = text_in(entry, "name"),
              .location = text_in(entry, "site"),
              .status = text_in(entry, "status"),
              .error = text_in(entry, "error"),
              .seen = number_in(entry, "seen"),
              .monitored = member(entry, "role") == "monitor",
              .device = member(entry, "source") == "snmp"};
    read_common_reports(node, entry);
    read_scheduling(node, entry);
    if (node.status == "stale") node.mark_down(node.error);
    // An agent that has never answered has no ID, and a cloned machine has another's.
    if (node.id.isEmpty() || node.status == "conflict") node.id = node.name;
    while (ids.contains(node.id)) node.id += '\n';
    ids.insert(node.id);
    nodes.push_back(std::move(node));
  }
  return nodes;
}

QueuedJob read_job(const Json& job) {
  return {.id = required_member<std::int64_t>(job, "id"),
          .name = text_in(job, "name"),
          .user = text_in(job, "user"),
          .state = text_in(job, "state"),
          .priority = count_in(job, "priority"),
          .tasks = count_in(job, "tasks"),
          .running = count_in(job, "running"),
          .done = count_in(job, "done"),
          .unplaced = count_in(job, "unplaced"),
          .end = number_in(job, job.contains("ended") ? "ended" : "expected_end"),
          .deadline = number_in(job, "deadline"),
          .late = member(job, "late") == true,
          .failed = count_in(job, "failed"),
          .has_dispatcher = member(job, "attended") != false,
          .site = text_in(job, "site"),
          .expected = explain::expected_end_in(job),
          .skipped = count_in(job, "skipped"),
          .submitted = number_in(job, "submitted"),
          .held_tasks = texts_in(job, "held_tasks"),
          .awaits_jobs = job.contains("after")};
}

JobList read_queue(const Json& result) {
  JobList list{.more = member(result, "more") == true};
  for (const Json& job : list_in(result, "jobs")) list.jobs.push_back(read_job(job));
  list.unfinished = std::max(count_in(result, "unfinished"),
                             static_cast<int>(std::ranges::count_if(list.jobs, &QueuedJob::active)));
  return list;
}

Search read_search(const Json& result) {
  Search search{required_member<std::int64_t>(result, "revision"), member(result, "searching") == true};
  for (const Json& step : list_in(result, "progress")) {
    search.steps.push_back({required_member<double>(step, "time"), required_member<double>(step, "end"),
                            required_member<double>(step, "bound")});
  }
  return search;
}

ServiceInfo read_service_info(const Json& result) {
  ServiceInfo info{text_in(result, "control_socket")};
  if (const QString error = text_in(member(result, "state"), "error"); !error.isEmpty())
    info.faults << "It cannot write its journal, so it accepts no change: " + error;
  if (const QString error = text_in(member(result, "history"), "error"); !error.isEmpty())
    info.faults << "It cannot write the nodes' history: " + error;
  return info;
}

Standby read_standby(const Json& result) {
  using enum Standby::State;
  const Json& peer = member(result, "peer");
  if (peer.is_null())
    return {none, "No standby",
            R"(If this scheduler is lost, so is its queue. "blomers invite --standby" adds one.)"};
  const bool primary = member(result, "role") == "primary";
  const QString state = text_in(peer, "state");
  QStringList lines{
      QString("The %1 is at %2.").arg(primary ? "standby" : "primary", text_in(peer, "address")),
      member(result, "automatic") == true ? "Failover is automatic."
                                          : R"(To fail over, run "blomers promote" on the standby.)",
      capitalised(text_in(peer, "error"))};
  lines << texts_in(result, "warnings");
  lines.removeAll("");
  if (!primary && member(peer, "connected") != true)
    return {at_risk, "No primary: read-only", lines.join('\n')};
  return {state == "in step" ? in_step : at_risk, "Standby " + state, lines.join('\n')};
}

Node read_snapshot_node(const Json& snapshot) {
  const Json& reports = member(snapshot, "resources");
  Node node{text_in(snapshot, "id"), text_in(snapshot, "node"), text_in(snapshot, "site"), "ok"};
  read_common_reports(node, reports);
  node.storage = work_space(member(reports, "storage"));
  node.received = total_traffic(member(reports, "network"), "receive_bytes_per_second");
  node.sent = total_traffic(member(reports, "network"), "transmit_bytes_per_second");
  for (const Json& report : reports) node.seen = std::max(node.seen, number_in(report, "time"));
  for (const char* vital : {"cpu", "memory"}) {
    if (status_in(member(reports, vital)) == Status::stale)
      node.mark_stale(text_in(member(reports, vital), "error"));
  }
  return node;
}

std::vector<SeriesHistory> read_history(const Json& result) {
  std::vector<SeriesHistory> all;
  for (const Json& entry : list_in(result, "series")) {
    SeriesHistory series{text_in(entry, "name"), required_member<double>(result, "resolution")};
    for (const Json& point : list_in(entry, "points")) {
      series.points.push_back({required_member<double>(point, "time"), required_member<double>(point, "mean"),
                               required_member<double>(point, "minimum"),
                               required_member<double>(point, "maximum"), member(point, "gap") == true});
    }
    all.push_back(std::move(series));
  }
  return all;
}

std::vector<SeriesHistory> read_forecast(const Json& result) {
  std::vector<SeriesHistory> all;
  for (const Json& entry : list_in(result, "series")) {
    SeriesHistory series{text_in(entry, "name")};
    for (const Json& point : list_in(entry, "points")) {
      series.points.push_back({required_member<double>(point, "from"), required_member<double>(point, "mean"),
                               required_member<double>(point, "low"),
                               required_member<double>(point, "high")});
      series.resolution = required_member<double>(point, "to") - series.points.back().time;
    }
    all.push_back(std::move(series));
  }
  return all;
}

std::vector<NodeEvent> read_events(const Json& result) {
  std::vector<NodeEvent> events;
  for (const Json& event : list_in(result, "events")) {
    events.push_back({required_member<double>(event, "time"), text_in(event, "kind"),
                      text_in(event, "resource"), text_in(event, "item")});
  }
  return events;
}

QMap<QString, QString> read_statistics(const Json& result) {
  QMap<QString, QString> documents;
  const Json& reports = member(result, "reports");
  for (const auto& entry : reports.items())
    documents.insert(to_qt(entry.key()), text_in(reports, entry.key()));
  return documents;
}

std::vector<Setting> read_settings(const Json& result) {
  const Json& values = member(result, "settings");
  const std::vector<std::string> changed = string_list_member(result, "changed");
  std::vector<Setting> settings;
  for (const auto& entry : values.items()) {
    const std::string& key = entry.key();
    settings.push_back({to_qt(key), text_in(values, key), text_in(member(result, "help"), key),
                        std::ranges::find(changed, key) != changed.end()});
  }
  return settings;
}

}  // namespace blomers::gui
