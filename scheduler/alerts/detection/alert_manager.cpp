#include "scheduler/alerts/detection/alert_manager.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace blomers::alerts {
namespace {

/// So many subjects with the same violation at once are taken to have one cause.
constexpr std::size_t least_group = 3;
/// For so long after it opens, an alert takes in what looks like more of the same fault.
constexpr Seconds joining_time{300};
constexpr std::size_t most_also = 20;

/// By when a fault that outlived a restart has shown itself again.
Seconds time_to_recur(const Rules& rules, const std::string& rule) {
  constexpr Seconds first_reports{15};
  Seconds hold = rule == filling_rule ? rules.disk_window : std::max(rules.down_hold, rules.deadline_hold);
  for (const Threshold& threshold : rules.thresholds) {
    if (threshold.name == rule) hold = threshold.hold;
  }
  return hold + first_reports;
}

Member member_of(const Violation& violation) {
  return {violation.subject, violation.rule == node_down_rule};
}

/// False if there is nothing new to send.
bool mark_notified(Alert& alert) {
  if (alert.silenced || alert.notified >= alert.severity) return false;
  alert.notified = alert.severity;
  return true;
}

}  // namespace

AlertManager::AlertManager(const Clock& clock, std::vector<Alert> stored)
    : clock_(clock), started_(clock.monotonic()) {
  for (Alert& alert : stored) {
    last_id_ = std::max(last_id_, alert.id);
    if (alert.ended) {
      resolved_.push_front(std::move(alert));
    } else {
      open_.push_back({std::move(alert)});
    }
  }
}

/// A node joins a new group at its location, and a job at risk joins the alert of a node that is down.
bool AlertManager::join_recent(const Violation& violation) {
  for (Open& open : open_) {
    if (!open.opened || clock_.monotonic() - *open.opened > joining_time) continue;
    const bool alike = open.alert.members.size() >= least_group && open.alert.rule == violation.rule &&
                       open.site == violation.site;
    if (!alike && (violation.rule != deadline_rule || open.alert.rule != node_down_rule)) continue;
    open.alert.members.insert(member_of(violation));
    return true;
  }
  return false;
}

void AlertManager::gather_new(const Findings& findings, const Rules& rules) {
  const Instant now = clock_.monotonic();
  std::set<Member> taken;
  for (const Open& open : open_) taken.insert(open.alert.members.begin(), open.alert.members.end());
  std::erase_if(waiting_, [&](const auto& entry) { return !findings.contains(entry.first); });
  // By kind first, so that a node's alert is open by the time that a job looks for it.
  std::map<std::tuple<Kind, std::string, std::string>, std::vector<const Violation*>> alike;
  for (const auto& [member, found] : findings) {
    if (taken.contains(member)) continue;
    waiting_.try_emplace(member, now);
    const Violation* const worst = found.front().violation;
    alike[{member.subject.kind, worst->rule, worst->site}].push_back(worst);
  }
  for (const auto& [key, violations] : alike) {
    const auto is_due = [&](const Violation* violation) {
      return now - waiting_.at(member_of(*violation)) >= rules.group_wait;
    };
    const bool together = violations.size() >= least_group && std::ranges::any_of(violations, is_due);
    bool group_is_open = false;
    for (const Violation* violation : violations) {
      if (!together && !is_due(violation)) continue;
      waiting_.erase(member_of(*violation));
      if (!group_is_open && join_recent(*violation)) continue;
      if (!group_is_open)
        open_.push_back(
            {{.id = ++last_id_, .rule = violation->rule, .since = clock_.utc()}, violation->site, now});
      open_.back().alert.members.insert(member_of(*violation));
      group_is_open = together;
    }
  }
}

void AlertManager::describe(Alert& alert, const Findings& findings) {
  std::vector<Finding> all;
  for (const Member& member : alert.members) {
    if (const auto found = findings.find(member); found != findings.end())
      all.insert(all.end(), found->second.begin(), found->second.end());
  }
  if (all.empty()) return;
  std::ranges::stable_sort(all, {}, &Finding::rank);
  const Violation& worst = *all.front().violation;
  alert.rule = worst.rule;
  alert.severity = worst.severity;
  alert.subject = worst.subject;
  alert.message = worst.message;
  alert.silenced = all.front().silenced;
  const auto alike =
      std::ranges::count(all, worst.rule, [](const Finding& each) { return each.violation->rule; });
  if (alike > 1) {
    alert.subject = {Kind::site, group_of(worst)};
    alert.message += fmt::format("; also {} more {}{}{}", alike - 1, name_of(worst.subject.kind),
                                 alike > 2 ? "s" : "", worst.site.empty() ? "" : " at " + worst.site);
  }
  alert.also.clear();
  for (std::size_t at = 1; at < all.size() && at <= most_also; ++at)
    alert.also.push_back(all[at].violation->message);
  if (all.size() > most_also + 1)
    alert.also.push_back(fmt::format("and {} more", all.size() - most_also - 1));
}

std::vector<Change> AlertManager::update(std::span<const Violation> violations,
                                         std::span<const Silence> silences, const Rules& rules) {
  Findings findings;
  for (const Violation& violation : violations) {
    const auto covers = [&](const Silence& silence) {
      return silence.until > clock_.utc() && silence.covers(violation);
    };
    findings[member_of(violation)].push_back({&violation, std::ranges::any_of(silences, covers)});
  }
  for (auto& [member, found] : findings) std::ranges::stable_sort(found, {}, &Finding::rank);
  std::map<std::int64_t, std::size_t> sizes;
  for (const Open& open : open_) sizes[open.alert.id] = open.alert.members.size();
  gather_new(findings, rules);

  std::vector<Change> changes;
  for (auto& [alert, site, opened] : open_) {
    const bool grown = alert.members.size() > sizes[alert.id];
    if (opened || clock_.monotonic() - started_ > time_to_recur(rules, alert.rule))
      std::erase_if(alert.members, [&](const Member& member) { return !findings.contains(member); });
    describe(alert, findings);
    if (alert.members.empty()) {
      alert.ended = std::max(alert.since, clock_.utc());
      resolved_.push_front(alert);
    }
    // If its start was sent, so is its end, even if it was silenced in between.
    const bool notify = alert.ended ? alert.notified.has_value() : mark_notified(alert);
    if (notify || grown || alert.ended) changes.push_back({alert, notify});
  }
  std::erase_if(open_, [](const Open& open) { return open.alert.ended.has_value(); });
  resolved_.resize(std::min(resolved_.size(), kept_resolved));
  return changes;
}

std::vector<Alert> AlertManager::alerts() const {
  std::vector<Alert> all;
  all.reserve(open_.size() + resolved_.size());
  for (const Open& open : open_) all.push_back(open.alert);
  std::ranges::stable_sort(all, {}, [](const Alert& alert) {
    return std::pair(alert.silenced, alert.severity == Severity::warning);
  });
  all.insert(all.end(), resolved_.begin(), resolved_.end());
  return all;
}

}  // namespace blomers::alerts
