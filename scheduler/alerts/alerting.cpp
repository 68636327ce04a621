#include "scheduler/alerts/alerting.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "scheduler/alerts/detection/json.hpp"
#include "scheduler/alerts/readings.hpp"

namespace blomers::service {
namespace {

constexpr std::size_t most_silences = 1000;
constexpr Seconds longest_silence{366 * 86400};

std::vector<alerts::Alert> stored_alerts(db::AlertStore& store) {
  std::vector<alerts::Alert> found;
  for (const std::string& body : store.alerts())
    found.push_back(alerts::from_stored_json(parse_json(body, "a stored alert")));
  return found;
}

std::string silence_text(const Json& params, std::string_view key, const std::string& usual) {
  std::string text = optional_member<std::string>(params, key).value_or(usual);
  if (text.size() > 1000 || text.find('\0') != std::string::npos)
    refuse_member(key, "text of at most 1000 bytes");
  return text;
}

}  // namespace

Alerting::Alerting(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock, db::Database& database,
                   GroupCommit& commits, nodes::LivePool& pool, Planning& planning, const queue::Queue& queue,
                   const Attempts& attempts, alerts::Settings settings)
    : clock_(clock),
      store_(database),
      commits_(commits),
      pool_(pool),
      planning_(planning),
      queue_(queue),
      attempts_(attempts),
      manager_(clock, stored_alerts(store_)),
      timer_(loop, [this] { evaluate(); }) {
  load_silences();
  configure(std::move(settings));
  methods.add("alerts.list", wire::Role::reader, "", [this](const wire::Call& call) { list(call); });
  methods.add("alerts.test", wire::Role::admin, "", [this](const wire::Call& call) { test(call); });
  methods.add("alerts.silence", wire::Role::admin, "subject rule seconds reason",
              [this](const wire::Call& call) { silence(call); });
  methods.add("alerts.unsilence", wire::Role::admin, "id",
              [this](const wire::Call& call) { unsilence(call); });
}

void Alerting::configure(alerts::Settings settings) {
  settings_ = std::move(settings);
  timer_.repeat(settings_.interval);
}

void Alerting::evaluate() {
  const std::shared_ptr<const queue::Schedule> schedule = planning_.schedule();
  violations_ = evaluator_.evaluate(node_readings(pool_.registry(), *schedule), job_readings(*schedule),
                                    settings_.rules, clock_.monotonic(), stuck_readings(queue_, attempts_));
  update_alerts();
}

void Alerting::update_alerts() {
  for (const alerts::Change& change : manager_.update(violations_, silences_, settings_.rules)) {
    // The notification does not wait for the disk, which may be the fault.
    commits_.commit({.write = [this, alert = change.alert] {
      store_.save_alert(alert.id, alert.ended, dump_json(alerts::to_stored_json(alert)),
                        alerts::AlertManager::kept_resolved);
    }});
    if (change.notify) notify(change.alert);
  }
}

void Alerting::notify(const alerts::Alert& alert) const {
  const log::Level level =
      alert.severity == alerts::Severity::critical ? log::Level::error : log::Level::warning;
  log::write(alert.ended ? log::Level::info : level,
             fmt::format("alert {} ({}) {}", alert.id, alert.rule, alerts::headline(alert)));
  if (notifier_) notifier_(alert, settings_);
}

void Alerting::test(const wire::Call& call) const {
  notify({.rule = "test",
          .subject = {alerts::Kind::site},
          .message = "this is a test by " + call.caller().user,
          .since = clock_.utc()});
  call.reply({{"webhooks", settings_.webhooks.size()}, {"trap_sinks", settings_.trap_sinks.size()}});
}

void Alerting::list(const wire::Call& call) const {
  Json result{{"alerts", Json::array()}, {"silences", Json::array()}};
  for (const alerts::Alert& alert : manager_.alerts()) result["alerts"].push_back(alerts::to_json(alert));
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
  const std::vector<std::string_view> rules = settings_.rules.names();
  if (std::ranges::none_of(rules, [&](std::string_view rule) {
        return fnmatch(row->rule.c_str(), std::string(rule).c_str(), 0) == 0;
      }))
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
    result["covers"] = std::ranges::count_if(
        violations_, [&](const alerts::Violation& violation) { return made.covers(violation); });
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
