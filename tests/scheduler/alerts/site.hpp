// A site whose readings a test sets, evaluated on a manual clock.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <functional>

#include "scheduler/alerts/detection/alert_manager.hpp"
#include "scheduler/alerts/detection/rule_evaluator.hpp"

namespace blomers::alerts {

struct Site {
  explicit Site(int node_count = 1) {
    for (int number = 1; number <= node_count; ++number)
      nodes.push_back({fmt::format("n{}", number), "lyon"});
  }

  /// Gives the notifications sent meanwhile, each as "ID headline". `change` runs before each round.
  std::vector<std::string> pass(
      Seconds span, const std::function<void()>& change = [] {}) {
    std::vector<std::string> notified;
    for (const Instant end = clock.monotonic() + span; clock.monotonic() < end; clock.advance(interval)) {
      change();
      const std::vector<Violation> violations = evaluator.evaluate(nodes, jobs, rules, clock.monotonic());
      for (const auto& [alert, notify] : manager->update(violations, silences, rules)) {
        if (notify) notified.push_back(fmt::format("{} {}", alert.id, headline(alert)));
      }
    }
    return notified;
  }

  ManualClock clock;
  Seconds interval{5};
  Rules rules;
  std::vector<NodeReading> nodes;
  std::vector<JobReading> jobs;
  std::vector<Silence> silences;
  RuleEvaluator evaluator;
  std::optional<AlertManager> manager{std::in_place, clock, std::vector<Alert>{}};
};

}  // namespace blomers::alerts
