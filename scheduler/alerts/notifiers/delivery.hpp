// What webhooks and mail share: connections with a deadline, TLS, and retries.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "core/clock.hpp"
#include "core/file.hpp"
#include "wire/net/endpoint.hpp"

namespace Poco::Net {  // NOLINT(readability-identifier-naming): the library's name
class StreamSocket;
}

namespace blomers::service {

struct DeliveryFailure {
  std::string cause;
  bool transient = true;  ///< whether a retry may succeed
};

/// Shuts a socket down at a deadline or on a stop request, which ends any blocking call on it. Poco's own
/// time-outs hold for each call, so a receiver that trickles its answer would never reach them.
class SocketDeadline {
 public:
  SocketDeadline(const Poco::Net::StreamSocket& socket, Instant deadline, const std::stop_token& stop);

 private:
  FileDescriptor socket_;  ///< a duplicate, since Poco may close its own at any time
  std::jthread timer_;
  std::stop_callback<std::function<void()>> on_stop_;
};

/// Tries each address in turn, with an equal share of the time that is left. Throws an Error.
Poco::Net::StreamSocket connect_to(const wire::Endpoint& endpoint, Instant deadline,
                                   const std::stop_token& stop);

/// Checks the certificate against the system's authorities and `host`.
Poco::Net::StreamSocket start_tls(const Poco::Net::StreamSocket& socket, const std::string& host);

/// Blocks until `attempt` succeeds or fails for good, two minutes of retries are used up, or `stop` is
/// requested. Logs a failure as "`what` did not reach `receiver`".
void deliver_with_retries(const std::function<std::optional<DeliveryFailure>()>& attempt,
                          std::string_view what, const std::string& receiver, const std::stop_token& stop);

}  // namespace blomers::service
