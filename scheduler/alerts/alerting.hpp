// Evaluates the rules on the pool and the plan at intervals, keeps the alerts, and answers alerts.* for them.
#pragma once

#include <functional>

#include "db/alerts/alert_store.hpp"
#include "scheduler/alerts/detection/alert_manager.hpp"
#include "scheduler/alerts/detection/rule_evaluator.hpp"
#include "scheduler/execution/attempts.hpp"
#include "wire/methods.hpp"

namespace blomers::service {

class Alerting {
 public:
  /// Is called for each alert that begins, grows worse or ends. It must not block.
  using Notifier = std::function<void(const alerts::Alert&, const alerts::Settings&)>;

  Alerting(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock, db::Database& database,
           GroupCommit& commits, nodes::LivePool& pool, Planning& planning, const queue::Queue& queue,
           const Attempts& attempts, alerts::Settings settings);

  void configure(alerts::Settings settings);
  void set_notifier(Notifier notifier) { notifier_ = std::move(notifier); }

 private:
  void evaluate();
  void update_alerts();
  void notify(const alerts::Alert& alert) const;
  void test(const wire::Call& call) const;
  void list(const wire::Call& call) const;
  void silence(const wire::Call& call);
  void unsilence(const wire::Call& call);
  void load_silences();

  const Clock& clock_;
  db::AlertStore store_;
  GroupCommit& commits_;
  nodes::LivePool& pool_;
  Planning& planning_;
  const queue::Queue& queue_;
  const Attempts& attempts_;
  alerts::Settings settings_;
  alerts::RuleEvaluator evaluator_;
  alerts::AlertManager manager_;
  std::vector<alerts::Violation> violations_;
  std::vector<alerts::Silence> silences_;
  Notifier notifier_;
  wire::Timer timer_;
};

}  // namespace blomers::service
