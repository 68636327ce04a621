// Evaluates the rules on the pool and the plan at intervals, keeps the alerts, and answers alerts.* for them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "scheduler/alerts/detection/alert_manager.hpp"
#include "scheduler/alerts/detection/notifier.hpp"
#include "scheduler/alerts/detection/rule_evaluator.hpp"
#include "scheduler/alerts/live_rules.hpp"
#include "scheduler/execution/attempts.hpp"
#include "wire/methods.hpp"

namespace blomers::service {

class Alerting {
 public:
  Alerting(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock, db::Database& database,
           GroupCommit& commits, nodes::LivePool& pool, const PersistentQueue& jobs, const Attempts& attempts,
           alerts::Settings settings);

  void configure(alerts::Settings settings);
  /// It must last for as long as the loop runs.
  void set_notifier(alerts::Notifier& notifier) { notifier_ = &notifier; }
  /// From now on it only lists the alerts as they are. For a scheduler that hears no agents, such as a
  /// standby.
  void freeze();

  /// A critical fault of the scheduler itself. It is sent at once, and lasts until one of the next two is
  /// called, even over a restart.
  void raise(std::string_view rule, const std::string& message);
  void resolve(std::string_view rule);
  void close(std::string_view rule, const std::string& reason);

  /// The worst first. Valid until the loop goes on.
  std::vector<const alerts::Alert*> firing() const { return manager_.firing(); }

 private:
  std::vector<alerts::Alert> restore();
  std::string id_of(const alerts::Subject& subject) const;
  void check_slice();
  void end_round();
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
  const PersistentQueue& jobs_;
  const Attempts& attempts_;
  alerts::Settings settings_;
  LiveRules rules_;
  alerts::RuleEvaluator evaluator_;
  alerts::AlertManager manager_;
  std::vector<alerts::Silence> silences_;
  alerts::Notifier* notifier_ = nullptr;
  bool frozen_ = false;
  std::size_t checked_nodes_ = 0;  ///< in this round
  std::set<std::string> busy_nodes_;
  wire::Timer timer_;
};

}  // namespace blomers::service
