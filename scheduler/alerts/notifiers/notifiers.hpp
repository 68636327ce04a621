// Sends alerts and jobs' announcements to webhooks, mail servers and SNMP managers, off the caller's thread.
#pragma once

#include <map>
#include <string>

#include "core/worker.hpp"
#include "scheduler/alerts/detection/notifier.hpp"
#include "scheduler/alerts/rules/job_message.hpp"

namespace blomers::service {

/// Each webhook and each address has a queue of its own, so one that is down delays no other. Failures are
/// logged.
class Notifiers final : public alerts::Notifier {
 public:
  explicit Notifiers(const Clock& clock) : clock_(clock), started_(clock.monotonic()) {}

  void send(const alerts::Alert& alert, const alerts::Settings& settings) override;
  void test(const alerts::Alert& alert, const alerts::Settings& settings,
            std::function<void(const std::vector<alerts::TestResult>&)> report) override;
  /// An `alerts::MessageSender`.
  bool announce(const alerts::JobMessage& message, const alerts::MailSettings& mail,
                std::function<void()> over);

 private:
  static constexpr std::size_t most_waiting = 1000;

  const Clock& clock_;
  Instant started_;
  std::map<std::string, Worker> by_receiver_;
  Worker job_webhooks_{8, most_waiting};  ///< shared, since users choose the URLs
  Worker job_mail_{1, most_waiting};
  Worker traps_{1, most_waiting};
  Worker tests_{1, 4};
};

}  // namespace blomers::service
