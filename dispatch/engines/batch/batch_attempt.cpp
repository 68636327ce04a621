#include "dispatch/engines/batch/batch_attempt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dispatch/supervisor/records/attempt_files.hpp"

namespace blomers::dispatch {

BatchAttempt::BatchAttempt(const Order& given_order, Engine::Listener given_listener)
    : order(given_order),
      listener(std::move(given_listener)),
      given(system_clock().utc() - given_order.age),
      changed(system_clock().monotonic()),
      ran(given_order.started) {}

void BatchAttempt::read_record(const Spool& spool, Instant now) {
  if (latest.ended()) return;
  next_read = now + std::clamp((now - changed) / 8, shortest_read_period, longest_read_period);
  const std::optional<Status> status = AttemptFiles(spool, order).read();
  if (!status || orders::status_line(*status) == orders::status_line(latest)) return;
  if (status->ended() || !latest.started) changed = now;
  ran |= !status->ended() || status->started;
  latest = *status;
  if (!status->ended()) listener(*status);
}

bool BatchAttempt::withdraw(const Spool& spool, const Status& status) const {
  const AttemptFiles files(spool, order);
  try {
    spool.prepare(order.folder);
    if (!files.claim()) return false;
  } catch (const Error&) {
    return false;
  }
  files.write(status);
  return true;
}

bool BatchAttempt::may_have_run(const Spool& spool) const {
  if (ran || AttemptFiles(spool, order).is_claimed()) return true;
  try {
    spool.prepare(order.folder);
  } catch (const Error&) {
    return true;  // its folder has been deleted, and cannot be made again
  }
  return spool.lost_records_since(order.folder, given);
}

Status BatchAttempt::unrecorded_end(const Spool& spool) const {
  Status status = latest;
  status.outcome = Outcome::unknown;
  status.message =
      AttemptFiles(spool, order).is_claimed()
          ? "its supervisor was killed"
          : fmt::format("its record was deleted from the spool {}, or its node does not share that folder",
                        spool.root().string());
  return status;
}

void BatchAttempt::report_waiting(const std::string& cause) {
  if (ran || latest.message == cause) return;
  latest = {.message = cause};
  listener(latest);
}

std::string batch_name(const Order& order) {
  return fmt::format("blomers-{}-{}", order.folder, order.attempt);
}

std::optional<Seconds> batch_time_limit(const Order& order) {
  const model::Execution& rules = order.execution;
  return rules.time_limit ? std::optional(*rules.time_limit + rules.grace + Seconds{60}) : std::nullopt;
}

}  // namespace blomers::dispatch
