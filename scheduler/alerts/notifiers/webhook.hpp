// Posts JSON over HTTP or HTTPS.
#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "scheduler/alerts/notifiers/delivery.hpp"

namespace blomers::service {

/// With its port, if the URL gives one. The rest of a URL is often a secret.
std::string host_of(const std::string& url);

/// One attempt, which follows no redirect. It checks the certificate against the system's authorities, and
/// honours http_proxy, https_proxy, all_proxy and no_proxy.
std::optional<DeliveryFailure> post_once(const std::string& url, const std::string& body,
                                         const std::stop_token& stop, Seconds time_limit = Seconds{10});

/// Blocks until the receiver accepts or rejects it, the retries are used up, or `stop` is requested.
/// Failures are logged with the URL's host alone, since the rest is often a secret.
void post_with_retries(const std::string& url, const std::string& body, const std::stop_token& stop,
                       std::string_view what = "an alert");

}  // namespace blomers::service
