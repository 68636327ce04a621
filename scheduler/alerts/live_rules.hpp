// The rules in force: those of the settings, with the changes that administrators make through alerts.*.
#pragma once

#include <functional>
#include <map>

#include "db/alerts/alert_store.hpp"
#include "db/scheduler/group_commit.hpp"
#include "scheduler/alerts/rules/rules.hpp"
#include "scheduler/nodes/node_registry.hpp"

namespace blomers::service {

class LiveRules {
 public:
  LiveRules(db::AlertStore& store, GroupCommit& commits, const nodes::NodeRegistry& registry);

  /// The stored changes stay in force over these.
  void configure(alerts::Rules configured);
  /// Always the same object.
  const alerts::Rules& rules() const { return rules_; }

  /// The members "rules" and "metrics" of alerts.rules.
  Json listing() const;
  void set(const wire::Call& call);
  void remove(const wire::Call& call);

 private:
  using Changes = std::map<std::string, alerts::RuleChange>;

  Changes stored_changes() const;
  alerts::Rules with(const Changes& changes) const;
  void reload();
  Json rule_json(const std::string& name) const;

  db::AlertStore& store_;
  GroupCommit& commits_;
  const nodes::NodeRegistry& registry_;
  alerts::Rules configured_;
  Changes changes_;
  alerts::Rules rules_;
};

}  // namespace blomers::service
