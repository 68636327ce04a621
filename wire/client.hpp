// A blocking JSON-RPC client, for commands and tests.
#pragma once

#include <optional>
#include <string>

#include "wire/link.hpp"

namespace blomers::wire {

class Client {
 public:
  /// Connects. Throws an RpcError (unavailable) with the cause. `notifications` must outlive it.
  explicit Client(const Target& target, const Methods* notifications = nullptr);
  /// Plain text to "HOST:PORT" or a socket's path.
  explicit Client(std::string_view address, const Methods* notifications = nullptr);

  /// The result. The service's "invalid params" is thrown as an InputError, the rest as RpcError. A change
  /// that a standby refuses for want of a primary is tried again once there is one.
  Json call(std::string_view method, const Json& params, Seconds timeout = default_call_timeout);
  Json call(std::string_view method);

  /// Serves notifications until `done` holds. False if `timeout` passes or the connection is lost.
  bool wait_until(const std::function<bool()>& done, Seconds timeout);

  /// The certificate that the service presented, if any.
  std::optional<tls::Holder> server() { return connected().credentials().certificate; }
  bool is_connected() const { return link_.connection() != nullptr; }
  /// The target's own, or that of the other scheduler of its pair.
  const Endpoint& endpoint() const { return link_.endpoint(); }
  bool lacks_primary() const { return link_.lacks_primary(); }

 private:
  Connection& connected();
  Json call_once(std::string_view method, const Json& params, Seconds timeout);
  /// False if `timeout` passes first.
  bool run_until(const std::function<bool()>& done, Seconds timeout);

  EventLoop loop_;
  std::optional<std::string> failure_;
  Link link_;
};

}  // namespace blomers::wire
