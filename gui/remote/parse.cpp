#include "gui/remote/parse.hpp"

#include <QSet>
#include <algorithm>

#include "core/json.hpp"
#include "planner/explain/explanation.hpp"
#include "planner/formats/plans/plan_json.hpp"

namespace blomers::gui {
namespace {

Gauge cpu_gauge(const Json& report) {
  Gauge gauge{.status = status_in(report), .total = number_in(report, "limit_cores")};
  if (!gauge.total) gauge.total = number_in(report, "count");
  if (const auto used = number_in(report, "used"); used && gauge.total)
    gauge.free = *gauge.total * (1 - *used);
  return gauge;
}

Gauge space_gauge(const Json& report) {
  return {status_in(report), number_in(report, "available_bytes"), number_in(report, "total_bytes")};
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

/// The file system of the work folder, or else the largest, as on an SNMP device.
Gauge work_space(const Json& storage) {
  const Json& mounts = list_in(storage, "items");
  const auto chosen = std::max_element(mounts.begin(), mounts.end(), [](const Json& a, const Json& b) {
    const auto rank = [](const Json& mount) {
      return std::pair(member(mount, "work") == true, number_in(mount, "total_bytes"));
    };
    return rank(a) < rank(b);
  });
  Gauge gauge = space_gauge(chosen != mounts.end() ? *chosen : storage);
  if (status_in(storage) != Status::ok) gauge.status = status_in(storage);
  return gauge;
}

std::optional<double> total_traffic(const Json& network, std::string_view direction) {
  std::optional<double> total;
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
              .monitored = member(entry, "role") == "monitor"};
    read_common_reports(node, entry);
    if (node.status == "stale") node.mark_down(node.error);
    // An agent that has never answered has no ID, and a cloned machine has another's.
    if (node.id.isEmpty() || node.status == "conflict") node.id = node.name;
    while (ids.contains(node.id)) node.id += '\n';
    ids.insert(node.id);
    nodes.push_back(std::move(node));
  }
  return nodes;
}

std::vector<QueuedJob> read_queue(const Json& result) {
  std::vector<QueuedJob> jobs;
  for (const Json& job : list_in(result, "jobs")) {
    jobs.push_back({required_member<std::int64_t>(job, "id"), text_in(job, "name"), text_in(job, "user"),
                    text_in(job, "state"), count_in(job, "priority"), count_in(job, "tasks"),
                    count_in(job, "running"), count_in(job, "done"), count_in(job, "unplaced"),
                    number_in(job, job.contains("ended") ? "ended" : "expected_end"),
                    number_in(job, "deadline"), member(job, "late") == true, count_in(job, "failed"),
                    member(job, "attended") != false, text_in(job, "site"), explain::expected_end_in(job)});
  }
  return jobs;
}

Search read_search(const Json& result) {
  Search search{required_member<std::int64_t>(result, "revision"), member(result, "searching") == true};
  for (const Json& step : list_in(result, "progress")) {
    search.steps.push_back({required_member<double>(step, "time"), required_member<double>(step, "end"),
                            required_member<double>(step, "bound")});
  }
  return search;
}

Preview read_preview(const Json& result) {
  return {std::make_shared<const model::PlanRecord>(formats::plan_from_json(result)),
          texts_in(result, "previewed")};
}

QString read_explanation(const Json& result) {
  const explain::Explanation explanation = explain::explanation_from_json(result);
  QStringList lines{to_qt(explanation.summary)};
  for (const explain::Finding& finding : explanation.findings) {
    lines << "• " + to_qt(finding.text);
    if (!finding.remedy.empty()) lines << "   What would help: " + to_qt(finding.remedy);
  }
  return lines.join('\n');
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
