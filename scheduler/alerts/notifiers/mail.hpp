// Sends plain-text e-mail through the site's mail server.
#pragma once

#include "scheduler/alerts/notifiers/delivery.hpp"
#include "scheduler/alerts/rules/recipients.hpp"

namespace blomers::service {

struct Mail {
  std::string to;
  std::string subject;
  std::string text;
};

/// One attempt. A server that does not offer the security that is set gets neither the password nor the mail.
std::optional<DeliveryFailure> mail_once(const alerts::MailSettings& settings, const Mail& mail,
                                         const std::stop_token& stop, Seconds time_limit = Seconds{30});

/// As `deliver_with_retries`.
void mail_with_retries(const alerts::MailSettings& settings, const Mail& mail, const std::stop_token& stop);

}  // namespace blomers::service
