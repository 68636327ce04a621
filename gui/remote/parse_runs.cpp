// Parses a scheduler's results about started tasks, other sites and alerts.
#include "core/clock.hpp"
#include "core/json.hpp"
#include "gui/remote/parse.hpp"

namespace blomers::gui {
namespace {

std::optional<double> optional_time_in(const Json& object, std::string_view key) {
  if (!member(object, key).is_string()) return number_in(object, key);
  return unix_seconds(parse_timestamp(required_member<std::string>(object, key)));
}

}  // namespace

SharedPast read_past(const Json& result) {
  std::vector<EndedTask> past;
  for (const Json& run : list_in(result, "runs")) {
    const std::vector<std::string> nodes = string_list_member(run, "nodes");
    if (nodes.empty()) continue;
    past.push_back({{.job = required_member<std::string>(run, "job"),
                     .task = required_member<std::string>(run, "task"),
                     .node = nodes.front(),
                     .other_nodes = {nodes.begin() + 1, nodes.end()},
                     .start = required_member<double>(run, "start"),
                     .end = required_member<double>(run, "end"),
                     .cores = count_in(run, "cores"),
                     .job_id = required_member<std::int64_t>(run, "id")},
                    member(run, "state") == "failed"});
  }
  return std::make_shared<const std::vector<EndedTask>>(std::move(past));
}

Federation read_federation(const Json& result) {
  Federation federation;
  for (const Json& site : list_in(result, "sites")) {
    federation.sites.push_back({text_in(site, "id"), text_in(site, "name"), text_in(site, "address"),
                                count_in(site, "hops"), texts_in(site, "neighbours"), count_in(site, "nodes"),
                                Gauge{Status::ok, number_in(site, "free_cores"), number_in(site, "cores")},
                                count_in(site, "jobs"), count_in(site, "guests"),
                                count_in(site, "delegated")});
  }
  for (const Json& work : list_in(result, "work")) {
    federation.work.push_back({text_in(work, "job"), text_in(work, "user"), text_in(work, "from"),
                               text_in(work, "to"), text_in(work, "from_name"), text_in(work, "to_name"),
                               text_in(work, "state"), number_in(work, "since"),
                               number_in(work, "promised_end")});
  }
  for (const Json& promises : member(result, "promises")) {
    federation.promises_kept += count_in(promises, "kept");
    federation.promises_broken += count_in(promises, "broken");
  }
  return federation;
}

Alerts read_alerts(const Json& result) {
  Alerts all;
  for (const Json& alert : list_in(result, "alerts")) {
    all.alerts.push_back(
        {required_member<std::int64_t>(alert, "id"), text_in(alert, "rule"), text_in(alert, "subject"),
         member(alert, "severity") == "critical", member(alert, "silenced") == true,
         QStringList{text_in(alert, "message")} + texts_in(alert, "also"), optional_time_in(alert, "since"),
         optional_time_in(alert, "ended"), member(alert, "state") == "closed", names_in(alert, "nodes"),
         optional_member<std::int64_t>(alert, "job").value_or(0)});
  }
  for (const Json& silence : list_in(result, "silences")) {
    all.silences.push_back({required_member<std::int64_t>(silence, "id"), text_in(silence, "subject"),
                            text_in(silence, "rule"), optional_time_in(silence, "until"),
                            text_in(silence, "by"), text_in(silence, "reason")});
  }
  return all;
}

}  // namespace blomers::gui
