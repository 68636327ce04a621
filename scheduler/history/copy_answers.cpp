#include "scheduler/history/copy_answers.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "db/history/copy/copy_store.hpp"
#include "reports/flat/flat_report.hpp"
#include "reports/formats/json.hpp"
#include "reports/formats/statistics_xml.hpp"
#include "wire/methods.hpp"

namespace blomers::service {
namespace {

using reports::Resource;
using LastReports = reports::PerResource<std::shared_ptr<const reports::FlatReport>>;

/// A statistical report from the copy is of this long before the last report.
constexpr Seconds statistics_span = std::chrono::minutes{10};

const history::Method* history_method(std::string_view name) {
  const auto found = std::ranges::find(history::methods(), name, &history::Method::name);
  return found != history::methods().end() ? &*found : nullptr;
}

std::vector<Resource> resources_wanted(const Json& params) {
  std::vector<Resource> resources;
  for (const std::string& name : string_list_member(params, "resources"))
    resources.push_back(reports::parse_resource(name));
  return resources;
}

/// Those of `known`, and for its other resources those from before the scheduler's start.
LastReports with_stored_reports(LastReports known, history::History& history, const std::string& node) {
  history.use_store([&](history::Store& store) {
    for (const history::LastReport& stored : history::CopyStore(store).last_reports(node)) {
      if (known[stored.resource]) continue;
      known[stored.resource] =
          std::make_shared<const reports::FlatReport>(stored.resource, parse_json(stored.json), stored.time);
    }
  });
  return known;
}

std::string snapshot_from_copy(const reports::NodeIdentity& node, const LastReports& last,
                               std::span<const Resource> wanted, Timestamp now) {
  reports::JsonWriter json;
  write_members(json.begin_object(), node);
  json.key("time").number(unix_seconds(now)).key("resources").begin_object();
  for (const Resource resource : reports::all_resources) {
    if (wanted.empty() ? !last[resource] : std::ranges::count(wanted, resource) == 0) continue;
    json.key(name_of(resource));
    if (!last[resource]) {
      json.begin_object().key("status").text("absent").key("error").text("the scheduler has no report of it");
      json.end_object();
      continue;
    }
    reports::FlatReport report = *last[resource];
    if (report.status == reports::Status::ok) {
      report.status = reports::Status::stale;
      report.error = "the last report that the scheduler got";
    }
    write_json(json, report);
  }
  return json.end_object().end_object().take();
}

std::optional<reports::Summary> summary_of_points(std::span<const history::Point> points) {
  std::vector<reports::WeightedValue> values;
  history::Aggregate whole;
  for (const history::Point& point : points) {
    values.push_back({point.aggregate.mean, point.aggregate.weight});
    whole.add(point.aggregate);
  }
  std::optional<reports::Summary> summary = reports::summarise(values);
  if (!summary) return std::nullopt;
  summary->count = static_cast<std::size_t>(whole.count);
  summary->minimum = whole.minimum;
  summary->maximum = whole.maximum;
  return summary;
}

reports::StatisticalReport statistics_until(history::History& history, const std::string& node,
                                            const reports::FlatReport& last) {
  reports::StatisticalReport report{last.resource, last.time, last.time};
  for (const reports::Series& series : history.series(node)) {
    if (reports::split_series_name(series.name).resource != name_of(last.resource)) continue;
    const history::QueryResult result = history.query(
        {node, {series.name}, last.time - statistics_span, last.time + Seconds{0.001}, Seconds{0.1}});
    const std::optional<reports::Summary> summary = summary_of_points(result.curves.front().points);
    if (!summary) continue;
    report.from = std::min(report.from, last.time - summary->covered);
    report.samples = std::max(report.samples, summary->count);
    report.entries.push_back({series, *summary});
  }
  return report;
}

std::string statistics_from_copy(history::History& history, const reports::NodeIdentity& node,
                                 const LastReports& last, std::span<const Resource> wanted, bool as_xml) {
  reports::JsonWriter json;
  json.begin_object().key("reports").begin_object();
  for (const Resource resource : reports::all_resources) {
    if (!last[resource] || (!wanted.empty() && std::ranges::count(wanted, resource) == 0)) continue;
    const reports::StatisticalReport report = statistics_until(history, node.id, *last[resource]);
    if (report.entries.empty()) continue;
    json.key(name_of(resource));
    if (as_xml) {
      json.text(to_xml(node, report));
    } else {
      write_json(json, node, report);
    }
  }
  return json.end_object().end_object().take();
}

using CopyAnswer = std::function<std::string(history::History&, const LastReports&)>;

CopyAnswer prepare_copy_answer(std::string_view method, const Json& params, const nodes::LiveNode& live,
                               Timestamp now) {
  const reports::NodeIdentity node{live.id, live.name, live.site};
  if (const history::Method* known = history_method(method)) {
    wire::check_param_names(params, known->params);
    return [answer = known->prepare(params, node, now)](history::History& history, const LastReports&) {
      return answer(history);
    };
  }
  wire::check_param_names(params, method == "snapshot" ? "node resources" : "node resources format");
  if (method == "snapshot") {
    return [node, now, wanted = resources_wanted(params)](history::History&, const LastReports& last) {
      return snapshot_from_copy(node, last, wanted, now);
    };
  }
  const std::string format = to_lower(optional_member<std::string>(params, "format").value_or("json"));
  if (format != "json" && format != "xml") refuse_member("format", R"("json" or "xml")");
  return [node, as_xml = format == "xml", wanted = resources_wanted(params)](history::History& history,
                                                                             const LastReports& last) {
    return statistics_from_copy(history, node, last, wanted, as_xml);
  };
}

}  // namespace

bool copy_answers(std::string_view method) {
  return method == "snapshot" || method == "statistics" || history_method(method) != nullptr;
}

history::Answer answer_from_copy(std::string_view method, const Json& params, const nodes::LiveNode& node,
                                 Timestamp now) {
  return [answer = prepare_copy_answer(method, params, node, now), id = node.id,
          known = node.reports](history::History& history) {
    const LastReports last = with_stored_reports(known, history, id);
    std::optional<Timestamp> latest;
    for (const auto& report : last.values) {
      if (report) latest = std::max(latest, std::optional(report->time));
    }
    std::string text = answer(history, last);
    text.pop_back();
    if (latest) reports::append_number(text += R"(,"last_report":)", unix_seconds(*latest));
    return text += R"(,"copy":true})";
  };
}

}  // namespace blomers::service
