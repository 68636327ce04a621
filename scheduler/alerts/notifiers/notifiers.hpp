// Sends alerts to webhooks and to SNMP managers, off the caller's thread.
#pragma once

#include <map>
#include <string>

#include "core/worker.hpp"
#include "scheduler/alerts/detection/rules.hpp"

namespace blomers::service {

/// Each webhook has a queue of its own, so one that is down delays no other. Failures are logged.
class Notifiers {
 public:
  explicit Notifiers(const Clock& clock) : clock_(clock), started_(clock.monotonic()) {}

  void send(const alerts::Alert& alert, const alerts::Settings& settings);

 private:
  static constexpr std::size_t most_waiting = 1000;

  const Clock& clock_;
  Instant started_;
  std::map<std::string, Worker> webhooks_;
  Worker traps_{1, most_waiting};  ///< the one thread that enters Net-SNMP
};

}  // namespace blomers::service
