#include "dispatch/engines/drmaa/drmaa_engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "core/json.hpp"
#include "core/text.hpp"
#include "dispatch/engines/drmaa/drmaa_helper.hpp"
#include "dispatch/supervisor/records/attempt_files.hpp"
#include "dispatch/supervisor/shell/script.hpp"
#include "protocol/drmaa/times.hpp"
#include "protocol/orders/gpu_variables.hpp"

namespace blomers::dispatch {
namespace {

constexpr Seconds drmaa_step_period{0.25};
// The record tells of a start and an end. The batch system is asked only to notice a job that leaves none.
constexpr Seconds shortest_check_period{2};
constexpr Seconds longest_check_period{30};
constexpr Seconds pause_after_outage{10};

}  // namespace

DrmaaEngine::DrmaaEngine(wire::EventLoop& loop, Spool spool, DrmaaSettings settings)
    : loop_(loop), spool_(std::move(spool)), settings_(std::move(settings)), step_(loop, [this] { step(); }) {
  if (const char* const usual = std::getenv("DRMAA_LIBRARY_PATH");
      usual != nullptr && settings_.library.empty())
    settings_.library = usual;
  if (settings_.library.empty())
    throw InputError("--engine drmaa needs the site's library, in --drmaa-library or $DRMAA_LIBRARY_PATH");
  if (std::error_code unseen; !std::filesystem::is_regular_file(settings_.library, unseen))
    throw InputError("there is no DRMAA library " + in_quotes(settings_.library));
  settings_.library = std::filesystem::absolute(settings_.library);
  native_specification(settings_.native, "sge", {.nodes = {"node"}});  // a malformed one is refused now
}

void DrmaaEngine::start(const Order& order, Listener listener) {
  Attempt attempt{{order, std::move(listener)}};
  if (order.repeated || order.started) std::ifstream(spool_.stem_path(order) + ".job") >> attempt.job;
  attempts_.emplace(order.stem(), std::move(attempt));
  step_.start(Seconds{0});
}

void DrmaaEngine::stop(const Order& order) {
  const auto found = attempts_.find(order.stem());
  if (found == attempts_.end()) return;
  found->second.order.stop = true;
  step_.start(Seconds{0});
}

/// Listeners hear of ends only from here, when nothing refers to the attempt any more.
void DrmaaEngine::step() {
  const Instant now = system_clock().monotonic();
  if (!helper_ && !attempts_.empty() && now >= next_helper_) start_helper();
  std::vector<Attempt> finished;
  for (auto entry = attempts_.begin(); entry != attempts_.end();) {
    advance(entry->second, now);
    if (entry->second.latest.ended()) {
      finished.push_back(std::move(attempts_.extract(entry++).mapped()));
      clean_up(finished.back());
    } else {
      ++entry;
    }
  }
  if (!attempts_.empty()) step_.start(drmaa_step_period);
  for (const Attempt& attempt : finished) attempt.listener(attempt.latest);
}

void DrmaaEngine::advance(Attempt& attempt, Instant now) {
  if (now >= attempt.next_read) attempt.read_record(spool_, now);
  if (attempt.order.stop && !attempt.latest.ended()) send_stop(attempt);
  if (attempt.latest.ended() || attempt.asking || system_.empty() || now < attempt.next_question) return;
  attempt.next_question =
      now + std::clamp((now - attempt.changed) / 4, shortest_check_period, longest_check_period);
  if (!attempt.job.empty()) return ask(attempt, {{"check", attempt.order.stem()}, {"id", attempt.job}});
  if (!attempt.order.repeated || !attempt.may_have_run(spool_)) return submit(attempt);
  // With no ID, a record that is claimed can only be followed to its end.
  if (!AttemptFiles(spool_, attempt.order).is_claimed()) withdraw(attempt, attempt.unrecorded_end(spool_));
}

void DrmaaEngine::send_stop(Attempt& attempt) {
  if (attempt.stop_sent || (!attempt.ran && withdraw(attempt, {Outcome::stopped}))) return;
  // The batch system knows nothing of the task's own signal and grace, so it is asked only if the file fails.
  attempt.stop_sent = spool_.ask_to_stop(attempt.order.stem());
  if (!attempt.stop_sent && !system_.empty() && !attempt.job.empty()) {
    helper_->send(dump_json({{"terminate", attempt.job}}) + '\n');
    attempt.stop_sent = true;
  }
  attempt.changed = attempt.next_read = system_clock().monotonic();
}

void DrmaaEngine::submit(Attempt& attempt) {
  Order order = attempt.order;
  Json request{
      {"submit", order.stem()}, {"name", batch_name(order)}, {"script", spool_.stem_path(order) + ".sh"}};
  if (const std::optional<Seconds> limit = batch_time_limit(order))
    request["time_limit"] = drmaa::format_span(*limit);
  try {
    const std::string native = native_specification(settings_.native, system_, order);
    request["native"] = native;
    // A batch system that is asked for GPUs chooses them itself.
    if (order.gpus > 0 && to_lower(native).find("gpu") != std::string::npos)
      orders::drop_gpu_variables(order);
    spool_.prepare(order.folder);
    replace_file(spool_.stem_path(order) + ".sh", batch_script(order, spool_), std::filesystem::perms{0600});
  } catch (const InputError& error) {
    withdraw(attempt, {.outcome = Outcome::error, .message = error.what()});
    return;
  } catch (const Error& error) {
    return attempt.report_waiting(std::string("it waits to be submitted: ") + error.what());
  }
  attempt.order.repeated = true;
  ask(attempt, request);
}

void DrmaaEngine::ask(Attempt& attempt, const Json& request) {
  attempt.asking = true;
  helper_->send(dump_json(request) + '\n');
}

void DrmaaEngine::on_line(std::string_view line) {
  if (!line.starts_with("{\"")) return;  // some libraries print
  const Json answer = parse_json(line);
  step_.start(Seconds{0});
  if (answer.contains("system")) {
    system_ = answer.at("system");
    if (system_.empty()) system_ = "the batch system";
    ever_connected_ = true;
    return;
  }
  const auto found = attempts_.find(answer.at("stem"));
  if (found == attempts_.end() || found->second.latest.ended()) {
    if (answer.contains("id")) helper_->send(dump_json({{"terminate", answer.at("id")}}) + '\n');
    return;
  }
  Attempt& attempt = found->second;
  attempt.asking = false;
  if (!answer.contains("state")) return on_submitted(attempt, answer);
  const std::string remark = answer.at("remark");
  if (answer.at("state") == "gone") return on_gone(attempt, remark);
  attempt.gone_since.reset();
  if (answer.at("state") == "running") return;
  attempt.report_waiting(fmt::format("it waits for {}{}{}", system_, remark.empty() ? "" : ": ", remark));
}

void DrmaaEngine::on_submitted(Attempt& attempt, const Json& answer) {
  attempt.changed = system_clock().monotonic();
  if (answer.contains("id")) {
    attempt.job = answer.at("id");
    std::ofstream(spool_.stem_path(attempt.order) + ".job") << attempt.job << '\n';
    return;
  }
  const std::string refusal(trim(answer.at("refusal").get<std::string>()));
  if (answer.at("transient") == true) {
    attempt.next_question = attempt.changed + pause_after_outage;
    return attempt.report_waiting("it waits to be submitted: " + refusal);
  }
  withdraw(attempt,
           {.outcome = Outcome::error, .message = fmt::format("{} refused it: {}", system_, refusal)});
}

void DrmaaEngine::on_gone(Attempt& attempt, const std::string& remark) {
  const Instant now = system_clock().monotonic();
  AttemptFiles(spool_, attempt.order).refresh();
  attempt.read_record(spool_, now);
  if (attempt.latest.ended()) return;
  Status status = attempt.unrecorded_end(spool_);
  if (!attempt.may_have_run(spool_))
    status = {.outcome = attempt.order.stop ? Outcome::stopped : Outcome::error,
              .message = fmt::format("it was removed from the queue, or its node does not share the spool {}",
                                     spool_.root().string())};
  add_remark(status, system_ + ' ' + remark);
  if (withdraw(attempt, status)) return;

  attempt.gone_since = attempt.gone_since.value_or(now);
  attempt.next_question = now + shortest_check_period;
  const bool was_killed = remark.find("signal") != std::string::npos;
  if (now < *attempt.gone_since + (was_killed ? short_record_wait : longest_record_wait)) return;
  spool_.ask_to_stop(attempt.order.stem());  // a node that the batch system has lost may still be running it
  attempt.latest = status;
}

bool DrmaaEngine::withdraw(Attempt& attempt, const Status& status) {
  if (!attempt.withdraw(spool_, status)) return false;
  attempt.latest = status;
  return true;
}

void DrmaaEngine::clean_up(const Attempt& attempt) {
  if (!attempt.latest.started && !attempt.job.empty() && !system_.empty())
    helper_->send(dump_json({{"terminate", attempt.job}}) + '\n');
  std::error_code ignored;
  for (const char* suffix : {".sh", ".job"})
    std::filesystem::remove(spool_.stem_path(attempt.order) + suffix, ignored);
}

void DrmaaEngine::start_helper() {
  next_helper_ = system_clock().monotonic() + pause_after_outage;
  try {
    helper_.emplace(
        loop_,
        Spawn{.arguments = {"blomers", std::string(drmaa_helper_flag)},
              .program = "/proc/self/exe",
              .environment = {"LD_PRELOAD=" + settings_.library}},
        Child::Events{[this](std::string_view line) { on_line(line); },
                      [this](int /*status*/, const std::string& errors) { on_helper_exit(errors); }});
  } catch (const Error& failure) {
    on_helper_exit(failure.what());
  }
}

/// A library that has never worked is set up wrongly. One that has may only have lost its server for a while.
void DrmaaEngine::on_helper_exit(const std::string& errors) {
  const std::string cause = fmt::format("the DRMAA library {} failed: {}", settings_.library, trim(errors));
  helper_.reset();
  system_.clear();
  for (auto& [stem, attempt] : attempts_) {
    attempt.asking = false;
    if (attempt.latest.ended()) continue;
    if (ever_connected_ || attempt.order.repeated ||
        !withdraw(attempt, {.outcome = Outcome::error, .message = cause}))
      attempt.report_waiting("it waits, since " + cause);
  }
  step_.start(Seconds{0});
}

}  // namespace blomers::dispatch
