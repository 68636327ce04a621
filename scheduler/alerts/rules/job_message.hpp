// An announcement of a job, ready to be sent.
#pragma once

#include <functional>
#include <string>

#include "scheduler/alerts/rules/recipients.hpp"

namespace blomers::alerts {

struct JobMessage {
  std::string recipient;  ///< a URL or an e-mail address
  std::string subject;    ///< of an e-mail
  std::string body;       ///< JSON for a webhook, and else plain text
};

/// Takes a message, or gives false if too many wait. Calls `over`, on any thread, once the message is
/// delivered or given up; not if the program ends first.
using MessageSender = std::function<bool(const JobMessage&, const MailSettings&, std::function<void()> over)>;

}  // namespace blomers::alerts
