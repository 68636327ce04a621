// Posts JSON over HTTP or HTTPS, with libcurl.
#pragma once

#include <stop_token>
#include <string>

namespace blomers::service {

/// Blocks until the receiver has taken or refused it, the tries are spent, or `stop` is asked for.
/// Failures are logged with the URL's host alone, since the rest is often a secret.
void post_with_retries(const std::string& url, const std::string& body, const std::stop_token& stop);

}  // namespace blomers::service
