#include "scheduler/alerts/detection/conditions.hpp"

#include <utility>

namespace blomers::alerts {

void Conditions::observe(const Round& round, const Check& check, Verdict verdict,
                         const std::function<Violation()>& describe) {
  auto at = conditions_.find(std::tuple(check.rule, check.item));
  const bool has_begun = at != conditions_.end() && at->second.latch.is_set();
  if (!has_begun && (verdict != Verdict::bad || !check.may_begin || !round.rules.is_enabled(check.rule))) {
    if (at != conditions_.end()) conditions_.erase(at);
    return;
  }
  if (at == conditions_.end()) {
    at = conditions_.try_emplace({std::string(check.rule), std::string(check.item)}).first;
    at->second.violation.id = ++round.last_id;
  }
  auto& [latch, violation, observed, absent_since] = at->second;
  observed = true;
  absent_since.reset();
  if (verdict == Verdict::bad) {
    const ViolationId id = violation.id;
    violation = describe();
    violation.rule = check.rule;
    violation.item = check.item;
    violation.condition = check.condition;
    violation.id = id;
  } else if (verdict != Verdict::unknown && !violation.condition.empty() &&
             violation.condition != check.condition) {
    close(round, at, "the rule was changed");
    return;
  }
  if (!latch.update(verdict == Verdict::bad, verdict == Verdict::good, round.now, check.hold) && has_begun)
    conditions_.erase(at);
}

void Conditions::resolve(std::string_view rule) {
  std::erase_if(conditions_, [&](const auto& entry) { return entry.second.violation.rule == rule; });
}

void Conditions::close(const Round& round, std::string_view rule, const std::string& reason) {
  for (auto at = conditions_.begin(); at != conditions_.end();)
    at = at->second.violation.rule == rule ? close(round, at, reason) : std::next(at);
}

Conditions::ByRuleAndItem::iterator Conditions::close(const Round& round, ByRuleAndItem::iterator at,
                                                      const std::string& reason) {
  if (at->second.latch.is_set()) round.closed[at->second.violation.id] = reason;
  return conditions_.erase(at);
}

void Conditions::end_round(const Round& round, const std::function<Absence(const Violation&)>& ask) {
  for (auto at = conditions_.begin(); at != conditions_.end();) {
    auto& [latch, violation, observed, absent_since] = at->second;
    Absence absence;
    if (!round.rules.has(violation.rule)) {
      absence.reason = "the rule was removed";
    } else if (!round.rules.is_enabled(violation.rule)) {
      absence.reason = "the rule was disabled";
    } else if (!std::exchange(observed, false)) {
      if (!latch.update(false, false, round.now, Seconds{0})) {
        at = conditions_.erase(at);
        continue;
      }
      if (ask) absence = ask(violation);
    }
    absent_since = absence.reason.empty() ? std::nullopt : std::optional(absent_since.value_or(round.now));
    at = absent_since && round.now - *absent_since >= absence.grace ? close(round, at, absence.reason)
                                                                    : std::next(at);
  }
}

void Conditions::restore(const Violation& violation) {
  conditions_[{violation.rule, violation.item}] = {Hysteresis(true), violation, false};
}

void Conditions::name_item(std::string_view rule, const std::string& item) {
  const auto at = conditions_.find(std::tuple(rule, std::string_view()));
  if (at == conditions_.end() || !at->second.violation.condition.empty()) return;
  auto entry = conditions_.extract(at);
  std::get<1>(entry.key()) = entry.mapped().violation.item = item;
  conditions_.insert(std::move(entry));
}

const Violation* Conditions::find(std::string_view rule) const {
  const auto at = conditions_.find(std::tuple(rule, std::string_view()));
  return at != conditions_.end() && at->second.latch.is_set() ? &at->second.violation : nullptr;
}

void Conditions::list(std::vector<const Violation*>& violations) const {
  for (const auto& [key, condition] : conditions_) {
    if (condition.latch.is_set()) violations.push_back(&condition.violation);
  }
}

}  // namespace blomers::alerts
