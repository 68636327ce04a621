// A site whose reports and jobs a test sets, evaluated on a manual clock.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <functional>
#include <memory>

#include "core/json.hpp"
#include "reports/flat/flat_report.hpp"
#include "scheduler/alerts/detection/alert_manager.hpp"
#include "scheduler/alerts/detection/json.hpp"
#include "scheduler/alerts/detection/rule_evaluator.hpp"

namespace blomers::alerts {

using reports::Resource;

/// Its reports have only the fields that the agents of version 0.1.0 sent.
class FakeNode : public NodeReading {
 public:
  explicit FakeNode(const std::string& node_name)
      : NodeReading{.id = "id of " + node_name, .name = node_name, .site = "lyon", .work_disk = "/"} {
    report(Resource::software, Json::object());
  }

  /// The status is ok unless `json` gives another.
  void report(Resource resource, Json json) {
    if (!json.contains("status")) json["status"] = "ok";
    kept_[resource] = std::make_shared<const reports::FlatReport>(resource, json, Timestamp{});
    reports[resource] = kept_[resource].get();
  }
  void set_memory(double used) { report(Resource::memory, {{"used", used}}); }
  /// Sets these fields of a file system, which is added if it is new. Null removes it.
  void set_mount(const std::string& mount, const Json& fields) {
    mounts_.try_emplace(mount, Json{{"name", mount}, {"status", "ok"}}).first->second.merge_patch(fields);
    if (fields.is_null()) mounts_.erase(mount);
    Json items = Json::array();
    for (const auto& [path, item] : mounts_) items.push_back(item);
    report(Resource::storage, {{"items", items}});
  }
  void set_disk(double used, const std::string& mount = "/") { set_mount(mount, {{"used", used}}); }

 private:
  reports::PerResource<std::shared_ptr<const reports::FlatReport>> kept_;
  std::map<std::string, Json> mounts_;
};

struct Site {
  explicit Site(int node_count = 1) {
    for (int number = 1; number <= node_count; ++number) nodes.emplace_back(fmt::format("n{}", number));
  }

  /// Gives the notifications sent meanwhile, each as "ID headline". `change` runs before each round.
  std::vector<std::string> pass(
      Seconds span, const std::function<void()>& change = [] {}) {
    std::vector<std::string> notified;
    for (const Instant end = clock.monotonic() + span; clock.monotonic() < end; clock.advance(interval)) {
      change();
      for (FakeNode node : nodes) {
        if (node.down) node.reports = {};
        evaluator->check(node);
      }
      evaluator->forget_nodes(
          [this](const std::string& id) { return std::ranges::count(nodes, id, &NodeReading::id) == 0; });
      evaluator->check(jobs);
      for (const auto& [alert, notify] :
           manager->update(evaluator->take_evaluation(), silences, rules.group_wait)) {
        stored[alert.id] = to_stored_json(alert);
        if (notify) notified.push_back(fmt::format("{} {}", alert.id, headline(alert)));
      }
    }
    return notified;
  }

  /// Keeps only what a scheduler would have stored of its alerts.
  void restart() {
    evaluator.emplace(clock, rules);
    std::vector<Alert> alerts;
    for (const auto& [id, json] : stored) {
      Alert& alert = alerts.emplace_back(from_stored_json(json));
      for (Violation& violation : alert.violations) {
        if (violation.subject.id.empty()) violation.subject.id = "id of " + violation.subject.name;
        if (!alert.ended) evaluator->restore(violation);
      }
    }
    manager.emplace(clock, alerts);
  }

  /// A queued job of ann's that ends an hour before its deadline.
  JobReading& add_job(const std::string& name) {
    const Timestamp deadline = clock.utc() + Seconds{5 * 3600};
    return jobs.emplace_back(JobReading{.id = std::ssize(jobs) + 1,
                                        .name = name,
                                        .label = name,
                                        .user = "ann",
                                        .deadline = deadline,
                                        .planned = true,
                                        .expected_end = deadline - Seconds{3600}});
  }

  void add_rule(const std::string& name, const ThresholdValues& values) {
    rules.add(make_threshold(name, values, Origin::live));
  }

  const Alert& firing(std::size_t position = 0) const { return *manager->firing().at(position); }

  ManualClock clock;
  Seconds interval{15};
  Rules rules;
  std::vector<FakeNode> nodes;
  std::vector<JobReading> jobs;
  std::vector<Silence> silences;
  std::map<std::int64_t, Json> stored;
  std::optional<RuleEvaluator> evaluator{std::in_place, clock, rules};
  std::optional<AlertManager> manager{std::in_place, clock, std::vector<Alert>{}};
};

}  // namespace blomers::alerts
