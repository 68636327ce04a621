// Sends alerts and jobs' announcements to webhooks, mail servers and SNMP managers, off the caller's thread.
#pragma once

#include <map>
#include <string>

#include "core/worker.hpp"
#include "scheduler/alerts/detection/job_message.hpp"
#include "scheduler/alerts/detection/rules.hpp"

namespace blomers::service {

/// Each webhook has a queue of its own, so one that is down delays no other. Failures are logged.
class Notifiers {
 public:
  explicit Notifiers(const Clock& clock) : clock_(clock), started_(clock.monotonic()) {}

  void send(const alerts::Alert& alert, const alerts::Settings& settings);
  /// An `alerts::MessageSender`.
  bool announce(const alerts::JobMessage& message, const alerts::MailSettings& mail,
                std::function<void()> over);

 private:
  static constexpr std::size_t most_waiting = 1000;

  const Clock& clock_;
  Instant started_;
  std::map<std::string, Worker> webhooks_;
  Worker job_webhooks_{8, most_waiting};  ///< shared, since users choose the URLs
  Worker mail_{1, most_waiting};
  Worker traps_{1, most_waiting};  ///< the one thread that enters Net-SNMP
};

}  // namespace blomers::service
