#include "scheduler/alerts/detection/alert_manager.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "core/text.hpp"

namespace blomers::alerts {
namespace {

/// So many violations that are alike and begin together are taken to have one cause.
constexpr std::size_t least_group = 3;
/// For so long after it opens, such a group takes in more that are alike.
constexpr Seconds joining_time{300};
/// An alert that grows is sent again at most once in so many times `group_wait`.
constexpr int waits_between_updates = 4;

/// Lower is worse, and a node comes before the jobs that it affects.
auto rank_of(const Violation& violation) {
  return std::tuple(violation.silenced, violation.severity == Severity::warning, violation.subject.kind,
                    violation.id);
}

void describe(Alert& alert) {
  std::vector<Violation>& all = alert.violations;
  std::ranges::sort(all, {}, rank_of);
  const Violation& worst = all.front();
  alert.rule = worst.rule;
  alert.severity = worst.severity;
  alert.subject = worst.subject;
  alert.item = worst.item;
  alert.message = worst.message;
  alert.silenced = worst.silenced;

  std::set<std::string_view> subjects;
  std::size_t same_rule = 0;
  for (const Violation& violation : all) {
    if (violation.rule != worst.rule) continue;
    subjects.insert(violation.subject.id);
    ++same_rule;
  }
  if (subjects.size() > 1) {
    alert.subject = {Kind::site, group_of(worst)};
    alert.message += fmt::format(
        "; also {}{}", counted(subjects.size() - 1, fmt::format("more {}", name_of(worst.subject.kind))),
        worst.site.empty() ? "" : " at " + worst.site);
  } else if (same_rule > 1) {
    alert.message += fmt::format("; also {}", counted(same_rule - 1, "more item"));
  }
  const auto other_kind = std::ranges::find_if(
      all, [&](const Violation& each) { return each.subject.kind != worst.subject.kind; });
  if (other_kind != all.end()) alert.message += "; " + other_kind->message;

  alert.also.clear();
  for (std::size_t at = 1; at < std::min(all.size(), most_listed_violations); ++at)
    alert.also.push_back(all[at].message);
  if (all.size() > most_listed_violations)
    alert.also.push_back(fmt::format("and {} more", all.size() - most_listed_violations));
}

void mark_sent(Alert& alert) {
  alert.notified = std::max(alert.notified, std::optional(alert.severity));
  for (Violation& violation : alert.violations) {
    if (!violation.silenced) violation.sent = std::max(violation.sent, std::optional(violation.severity));
  }
}

void apply_silences(Alert& alert, std::span<const Silence> silences, Timestamp now) {
  for (Violation& violation : alert.violations) {
    violation.silenced = std::ranges::any_of(
        silences, [&](const Silence& silence) { return silence.until > now && silence.covers(violation); });
  }
}

}  // namespace

/// Finds an alert for each new violation, within one update.
class AlertManager::Grouping {
 public:
  Grouping(AlertManager& manager, std::vector<const Violation*> fresh)
      : manager_(manager), now_(manager.clock_.monotonic()), fresh_(std::move(fresh)) {
    // A node's alert must be open by the time that a job looks for it.
    std::ranges::sort(fresh_, {},
                      [](const Violation* each) { return std::pair(each->subject.kind, each->id); });
    for (const Violation* violation : fresh_) {
      manager.waiting_.try_emplace(violation->id, now_);
      for (const std::string& key : violation->alike) alike_[key].push_back(violation);
    }
    for (Open& open : manager.open_) {
      for (const Violation& violation : open.alert.violations) index_causes(violation, open);
      if (!open.alike.empty() && now_ - open.opened <= joining_time) groups_[open.alike] = &open;
    }
  }

  void run(Seconds group_wait) {
    for (const Violation* violation : fresh_) {
      if (!is_waiting(violation) || join(*violation)) continue;
      // The site's own faults have no others to wait for.
      if (violation->subject.kind == Kind::site || now_ - manager_.waiting_.at(violation->id) >= group_wait)
        begin(*violation);
    }
    for (const Violation* violation : fresh_) {
      if (is_waiting(violation)) join(*violation);
    }
  }

 private:
  bool is_waiting(const Violation* violation) const { return manager_.waiting_.contains(violation->id); }

  void index_causes(const Violation& violation, Open& open) {
    // A job's further causes are nodes, whose faults are not filed under their effects.
    const std::size_t own = violation.subject.kind == Kind::job ? 1 : violation.causes.size();
    for (std::size_t at = 0; at < std::min(own, violation.causes.size()); ++at)
      causes_.try_emplace(violation.causes[at], &open);
  }

  void add(const Violation& violation, Open& open) {
    manager_.waiting_.erase(violation.id);
    open.alert.violations.push_back(violation);
    open.changed = true;
    index_causes(violation, open);
  }

  bool join(const Violation& violation) {
    const auto join_by = [&](const std::vector<std::string>& keys,
                             const std::map<std::string, Open*>& index) {
      const auto key =
          std::ranges::find_if(keys, [&](const std::string& each) { return index.contains(each); });
      if (key != keys.end()) add(violation, *index.at(*key));
      return key != keys.end();
    };
    return join_by(violation.causes, causes_) || join_by(violation.alike, groups_);
  }

  void begin(const Violation& violation) {
    Open& open = manager_.open_.emplace_back(
        Open{{.id = ++manager_.last_id_, .since = manager_.clock_.utc()}, now_, now_});
    for (const std::string& key : violation.alike) {
      std::vector<const Violation*>& others = alike_.at(key);
      std::erase_if(others, [&](const Violation* each) { return !is_waiting(each); });
      if (others.size() < least_group) continue;
      open.alike = key;
      groups_[key] = &open;
      for (const Violation* other : others) add(*other, open);
      return;
    }
    add(violation, open);
  }

  AlertManager& manager_;
  Instant now_;
  std::vector<const Violation*> fresh_;
  std::map<std::string, std::vector<const Violation*>> alike_;
  std::map<std::string, Open*> causes_;
  std::map<std::string, Open*> groups_;
};

AlertManager::AlertManager(const Clock& clock, std::vector<Alert> stored) : clock_(clock) {
  for (Alert& alert : stored) {
    last_id_ = std::max(last_id_, alert.id);
    if (alert.ended) {
      ended_.push_front(std::move(alert));
    } else {
      open_.push_back({std::move(alert), clock.monotonic(), clock.monotonic()});
    }
  }
}

/// Brings an alert's violations up to date, and drops those that have ended. If all have, the alert ends, and
/// keeps them.
void AlertManager::follow(Open& open, const Current& current, const Evaluation& evaluation) {
  std::vector<Violation>& violations = open.alert.violations;
  const auto has_ended = [&](const Violation& violation) { return !current.contains(violation.id); };
  if (std::ranges::all_of(violations, has_ended)) {
    for (const Violation& violation : violations) {
      if (evaluation.closed.contains(violation.id))
        open.alert.close_reason = evaluation.closed.at(violation.id);
    }
    open.alert.ended.emplace();
    return;
  }
  open.changed |= std::erase_if(violations, has_ended) > 0;
  for (Violation& violation : violations) {
    const Violation& latest = *current.at(violation.id);
    open.changed |= latest.item != violation.item || latest.condition != violation.condition;
    const std::optional<Severity> sent = violation.sent;
    violation = latest;
    violation.sent = sent;
  }
}

bool AlertManager::is_due(const Open& open, Seconds group_wait) const {
  const Alert& alert = open.alert;
  if (alert.silenced) return false;
  if (alert.notified < alert.severity) return true;
  const auto is_news = [](const Violation& each) { return !each.silenced && each.sent < each.severity; };
  return clock_.monotonic() - open.last_sent >= waits_between_updates * group_wait &&
         std::ranges::any_of(alert.violations, is_news);
}

std::vector<Change> AlertManager::update(const Evaluation& evaluation, std::span<const Silence> silences,
                                         Seconds group_wait) {
  Current current(evaluation.violations.size());
  for (const Violation* violation : evaluation.violations) current[violation->id] = violation;
  std::erase_if(waiting_, [&](const auto& entry) { return !current.contains(entry.first); });

  std::vector<Change> changes;
  for (Open& open : open_) {
    follow(open, current, evaluation);
    Alert& alert = open.alert;
    if (!alert.ended) continue;
    alert.ended = std::max(alert.since, clock_.utc());
    alert.violations.resize(std::min(alert.violations.size(), most_listed_violations));
    ended_.push_front(alert);
    // If its start was sent, so is its end, even if it was silenced in between.
    changes.push_back({alert, alert.notified.has_value()});
  }
  std::erase_if(open_, [](const Open& open) { return open.alert.ended.has_value(); });
  ended_.resize(std::min(ended_.size(), kept_ended));

  for (const Open& open : open_) {
    for (const Violation& violation : open.alert.violations) current.erase(violation.id);
  }
  std::vector<const Violation*> fresh;
  fresh.reserve(current.size());
  for (const auto& [id, violation] : current) fresh.push_back(violation);
  if (!fresh.empty()) Grouping(*this, std::move(fresh)).run(group_wait);

  for (Open& open : open_) {
    apply_silences(open.alert, silences, clock_.utc());
    describe(open.alert);
    const bool notify = is_due(open, group_wait);
    if (notify) {
      mark_sent(open.alert);
      open.last_sent = clock_.monotonic();
    }
    if (std::exchange(open.changed, false) || notify) changes.push_back({open.alert, notify});
  }
  return changes;
}

std::vector<const Alert*> AlertManager::firing() const {
  std::vector<const Alert*> all;
  all.reserve(open_.size());
  for (const Open& open : open_) all.push_back(&open.alert);
  std::ranges::stable_sort(all, {}, [](const Alert* alert) {
    return std::pair(alert->silenced, alert->severity == Severity::warning);
  });
  return all;
}

}  // namespace blomers::alerts
