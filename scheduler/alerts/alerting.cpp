#include "scheduler/alerts/alerting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "scheduler/alerts/detection/json.hpp"
#include "scheduler/alerts/readings.hpp"

namespace blomers::service {
namespace {

constexpr std::size_t most_silences = 1000;
constexpr Seconds longest_silence{366 * 86400};
/// Between two slices of a round, the loop serves others.
constexpr std::size_t nodes_in_a_slice = 100;
/// In one round. Detectors that started together learn at the same moment.
constexpr std::size_t most_saved_detectors = 250;

std::string silence_text(const Json& params, std::string_view key, const std::string& usual) {
  std::string text = optional_member<std::string>(params, key).value_or(usual);
  if (text.size() > 1000 || text.find('\0') != std::string::npos)
    refuse_member(key, "text of at most 1000 bytes");
  return text;
}

/// By node ID, the JSON of its worst violation.
std::unordered_map<std::string, std::string> worst_by_node(const std::vector<const alerts::Alert*>& firing) {
  std::unordered_map<std::string, std::string> texts;
  for (const auto& [node, found] : alerts::by_node(firing)) {
    texts.emplace(node, dump_json({{"id", found.alert},
                                   {"rule", found.worst->rule},
                                   {"severity", name_of(found.worst->severity)},
                                   {"message", found.worst->message},
                                   {"silenced", found.worst->silenced},
                                   {"count", found.violations}}));
  }
  return texts;
}

Json receiver_counts(const alerts::Settings& settings) {
  return {{"webhooks", settings.webhooks.size()},
          {"trap_sinks", settings.traps.sinks.size()},
          {"mail", settings.mail_to.size()}};
}

}  // namespace

Alerting::Alerting(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock, db::Database& database,
                   GroupCommit& commits, nodes::LivePool& pool, const PersistentQueue& jobs,
                   const Attempts& attempts, alerts::Settings settings)
    : clock_(clock),
      store_(database),
      commits_(commits),
      pool_(pool),
      jobs_(jobs),
      attempts_(attempts),
      rules_(store_, commits, pool.registry()),
      evaluator_(clock, rules_.rules()),
      manager_(clock, restore()),
      timer_(loop, [this] { check_slice(); }) {
  load_silences();
  configure(std::move(settings));
  pool_.set_alerts(worst_by_node(firing()));

  using enum wire::Role;
  methods.add("alerts.list", reader, "", [this](const wire::Call& call) { list(call); });
  methods.add("alerts.test", admin, "wait", [this](const wire::Call& call) { test(call); });
  methods.add("alerts.silence", admin, "subject rule seconds reason",
              [this](const wire::Call& call) { silence(call); });
  methods.add("alerts.unsilence", admin, "id", [this](const wire::Call& call) { unsilence(call); });
  methods.add("alerts.rules", reader, "", [this](const wire::Call& call) {
    Json result = rules_.listing();
    result["receivers"] = receiver_counts(settings_);
    call.reply(result);
  });
  methods.add("alerts.set_rule", admin,
              "name create enabled metric above below clear for severity nodes items except",
              [this](const wire::Call& call) { rules_.set(call); });
  methods.add("alerts.remove_rule", admin, "name", [this](const wire::Call& call) { rules_.remove(call); });
}

/// Hands the evaluator what it had learned and found before a restart, and gives the alerts.
std::vector<alerts::Alert> Alerting::restore() {
  store_.read_anomaly_states([this](const std::string& node, std::span<const double> state) {
    if (!evaluator_.detector(node).restore(state))
      log::warning("what was learned of the node {} cannot be read, and is learned anew", printable(node));
  });
  std::vector<alerts::Alert> stored;
  for (const std::string& body : store_.alerts()) {
    alerts::Alert& alert = stored.emplace_back(alerts::from_stored_json(parse_json(body, "a stored alert")));
    if (alert.ended) continue;
    for (alerts::Violation& violation : alert.violations) {
      if (violation.subject.id.empty()) violation.subject.id = id_of(violation.subject);
      evaluator_.restore(violation);
    }
  }
  return stored;
}

/// For a subject that was stored by its name alone. One that is not found gets an ID that nothing has.
std::string Alerting::id_of(const alerts::Subject& subject) const {
  if (subject.kind == alerts::Kind::job) {
    const std::vector<db::JobRow> named = jobs_.journal().named(subject.name);
    return named.empty() ? "0" : std::to_string(named.back().id);
  }
  const nodes::LiveNode* const node = pool_.registry().find(subject.name);
  return node != nullptr ? node->id : subject.name;
}

void Alerting::configure(alerts::Settings settings) {
  settings_ = std::move(settings);
  rules_.configure(settings_.rules);
  if (!frozen_) timer_.start(settings_.interval);
}

void Alerting::freeze() {
  frozen_ = true;
  timer_.cancel();
}

void Alerting::check_slice() {
  timer_.start(settings_.interval);
  const nodes::NodeRegistry& registry = pool_.registry();
  const std::vector<const nodes::LiveNode*> all = registry.nodes();
  if (checked_nodes_ == 0) busy_nodes_ = busy_nodes(jobs_.queue());
  for (const std::size_t end = std::min(all.size(), checked_nodes_ + nodes_in_a_slice); checked_nodes_ < end;
       ++checked_nodes_) {
    alerts::NodeReading reading = node_reading(*all[checked_nodes_], registry);
    reading.runs_our_tasks |= busy_nodes_.contains(reading.name);
    evaluator_.check(reading);
  }
  if (checked_nodes_ < all.size()) return timer_.start(Seconds{0.001});
  checked_nodes_ = 0;
  end_round();
}

void Alerting::end_round() {
  const auto is_gone = [this](const std::string& id) {
    const nodes::LiveNode* const node = pool_.registry().find(id);
    return node == nullptr || node->id != id;
  };
  for (const std::string& node : evaluator_.forget_nodes(is_gone))
    commits_.commit({.write = [this, node] { store_.remove_anomaly_state(node); }});
  for (const std::string& node : evaluator_.take_learners(most_saved_detectors)) {
    commits_.commit({.write = [this, node, state = evaluator_.detector(node).state()] {
      store_.save_anomaly_state(node, state);
    }});
  }
  const Timestamp now = clock_.utc();
  const std::vector<std::int64_t> failed =
      store_.failed_jobs(now - rules_.rules().failure_span, most_jobs_of_a_kind);
  evaluator_.check(job_readings(jobs_, attempts_, now, failed, evaluator_.watched_jobs()));
  update_alerts();
}

void Alerting::raise(std::string_view rule, const std::string& message) {
  evaluator_.raise(rule, {alerts::Kind::site, "scheduler", "scheduler"}, message);
  update_alerts();
}

void Alerting::resolve(std::string_view rule) {
  evaluator_.resolve(rule);
  update_alerts();
}

void Alerting::close(std::string_view rule, const std::string& reason) {
  evaluator_.close(rule, reason);
  update_alerts();
}

void Alerting::update_alerts() {
  if (frozen_) return;
  for (const alerts::Change& change :
       manager_.update(evaluator_.take_evaluation(), silences_, rules_.rules().group_wait)) {
    // The notification does not wait for the disk, which may be the fault.
    commits_.commit({.write = [this, alert = change.alert] {
      store_.save_alert(alert.id, alert.ended, dump_json(alerts::to_stored_json(alert)),
                        alerts::AlertManager::kept_ended);
    }});
    if (change.notify) notify(change.alert);
  }
  pool_.set_alerts(worst_by_node(firing()));
}

void Alerting::notify(const alerts::Alert& alert) const {
  const log::Level level =
      alert.severity == alerts::Severity::critical ? log::Level::error : log::Level::warning;
  log::write(alert.ended ? log::Level::info : level,
             fmt::format("alert {} ({}) {}", alert.id, alert.rule, alerts::headline(alert)));
  if (notifier_ != nullptr) notifier_->send(alert, settings_);
}

void Alerting::test(const wire::Call& call) const {
  const alerts::Alert alert{.rule = "test",
                            .subject = {alerts::Kind::site},
                            .message = "this is a test by " + printable(call.caller().user),
                            .since = clock_.utc()};
  const Json counts = receiver_counts(settings_);
  if (!optional_member<bool>(call.params(), "wait").value_or(false)) {
    notify(alert);
    return call.reply(counts);
  }
  const auto report = [call, counts](const std::vector<alerts::TestResult>& results) {
    Json reply = counts;
    reply["results"] = Json::array();
    for (const auto& [kind, receiver, error] : results) {
      Json& result = reply["results"].emplace_back(Json{{"kind", kind}, {"receiver", receiver}});
      if (!error.empty()) result["error"] = error;
    }
    call.reply(reply);
  };
  if (notifier_ == nullptr) return report({});
  notifier_->test(alert, settings_, report);
}

void Alerting::list(const wire::Call& call) const {
  Json result{{"alerts", Json::array()}, {"silences", Json::array()}};
  for (const alerts::Alert* alert : firing()) result["alerts"].push_back(alerts::to_json(*alert));
  for (const alerts::Alert& alert : manager_.ended()) result["alerts"].push_back(alerts::to_json(alert));
  for (const alerts::Silence& each : silences_) {
    if (each.until > clock_.utc()) result["silences"].push_back(alerts::to_json(each));
  }
  call.reply(result);
}

void Alerting::silence(const wire::Call& call) {
  const Seconds span{required_member<double>(call.params(), "seconds")};
  if (span <= Seconds{0} || span > longest_silence)
    throw InputError("a silence must be longer than 0s, and at most a year");
  const auto row = std::make_shared<db::SilenceRow>(
      db::SilenceRow{0, silence_text(call.params(), "subject", ""), silence_text(call.params(), "rule", "*"),
                     clock_.utc() + span, call.caller().user, silence_text(call.params(), "reason", "")});
  if (row->subject.empty()) refuse_member("subject", "a node, a job, a location or a pattern");
  const std::vector<std::string_view> rules = rules_.rules().names();
  if (std::ranges::none_of(
          rules, [&](std::string_view rule) { return alerts::matches(row->rule, std::string(rule)); }))
    throw InputError("there is no rule " + in_quotes(row->rule) + did_you_mean(row->rule, rules));
  const auto write = [this, row] {
    row->id = store_.add_silence(*row, clock_.utc());
    if (store_.silences().size() > most_silences)
      throw InputError(fmt::format("there is a limit of {} silences", most_silences));
    return fmt::format("{}: {} on {} until {} {}", row->id, row->rule, row->subject,
                       format_timestamp(row->until), in_quotes(row->reason));
  };
  commits_.commit(call, "alerts.silence", write, [this, call, row] {
    load_silences();
    update_alerts();
    const alerts::Silence made{row->id, row->subject, row->rule, row->until, row->user, row->reason};
    Json result = alerts::to_json(made);
    std::ptrdiff_t covered = 0;
    for (const alerts::Alert* alert : firing())
      covered += std::ranges::count_if(alert->violations,
                                       [&](const alerts::Violation& each) { return made.covers(each); });
    result["covers"] = covered;
    call.reply(result);
  });
}

void Alerting::unsilence(const wire::Call& call) {
  const auto id = required_member<std::int64_t>(call.params(), "id");
  const auto write = [this, id] {
    if (!store_.remove_silence(id))
      throw wire::RpcError(wire::Fault::not_found, fmt::format("there is no silence {}", id));
    return std::to_string(id);
  };
  commits_.commit(call, "alerts.unsilence", write, [this, call, id] {
    load_silences();
    update_alerts();
    call.reply({{"id", id}});
  });
}

void Alerting::load_silences() {
  silences_.clear();
  for (const db::SilenceRow& row : store_.silences())
    silences_.push_back({row.id, row.subject, row.rule, row.until, row.user, row.reason});
}

}  // namespace blomers::service
