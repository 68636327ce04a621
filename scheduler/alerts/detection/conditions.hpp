// The conditions that one node or job meets, each followed until it is over or can no longer be watched.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "scheduler/alerts/detection/alert.hpp"
#include "scheduler/alerts/detection/hysteresis.hpp"
#include "scheduler/alerts/rules/rules.hpp"

namespace blomers::alerts {

/// What the checks of one evaluation share.
struct Round {
  const Rules& rules;
  Instant now;
  ViolationId& last_id;
  std::map<ViolationId, std::string>& closed;
};

/// Only `good` ends a violation. What is not measured is `unknown`, and changes nothing.
enum class Verdict { bad, between, good, unknown };

struct Check {
  std::string_view rule;
  std::string_view item;
  Seconds hold{0};
  std::string_view condition;
  bool may_begin = true;  ///< if not, it only follows a violation that has begun
};

/// A subject in good health has none, and costs no memory.
class Conditions {
 public:
  /// `describe` gives the violation's subject, severity, message and keys. It is called only if the verdict
  /// is bad, so a violation keeps the message that it had when its condition last held.
  void observe(const Round& round, const Check& check, Verdict verdict,
               const std::function<Violation()>& describe = {});

  /// Ends at once, as over.
  void resolve(std::string_view rule);
  /// Ends at once, with no claim that the fault is over.
  void close(const Round& round, std::string_view rule, const std::string& reason);

  /// Why a violation that was not observed should be closed, and after how long. With no reason it stays.
  struct Absence {
    std::string reason;
    Seconds grace{0};
  };
  /// Ends a round for this subject. Closes the violations of rules that are gone or disabled, and asks about
  /// those that have not been observed since the last call.
  void end_round(const Round& round, const std::function<Absence(const Violation&)>& ask = {});

  /// Carries on with a violation from before a restart.
  void restore(const Violation& violation);
  /// Gives this item to a restored violation of the rule that has none.
  void name_item(std::string_view rule, const std::string& item);

  bool empty() const { return conditions_.empty(); }
  /// Null unless the rule is violated with no item.
  const Violation* find(std::string_view rule) const;
  void list(std::vector<const Violation*>& violations) const;

 private:
  struct Condition {
    Hysteresis latch;
    Violation violation;
    bool observed = true;
    std::optional<Instant> absent_since;
  };
  using ByRuleAndItem = std::map<std::tuple<std::string, std::string>, Condition, std::less<>>;

  ByRuleAndItem::iterator close(const Round& round, ByRuleAndItem::iterator at, const std::string& reason);

  ByRuleAndItem conditions_;
};

}  // namespace blomers::alerts
