// One call to a service, on a connection of its own.
#pragma once

#include "core/json_fwd.hpp"
#include "wire/connection.hpp"
#include "wire/net/connector.hpp"

namespace blomers::wire {

/// Destroying it closes the connection, and must not be done from within its own callback.
class SingleCall {
 public:
  /// `on_answer` is called once, and never from the constructor.
  SingleCall(EventLoop& loop, Target target, std::string method, const Json& params, OnAnswer on_answer);

  /// For further calls; null unless it is open.
  Connection* connection() const {
    return connection_ && connection_->is_open() ? connection_.get() : nullptr;
  }

 private:
  std::shared_ptr<Connection> connection_;
  Connector connector_;
};

/// Whether `path` is a scheduler's socket that belongs to the user who runs this one.
bool is_own_users_socket(const std::string& path);

}  // namespace blomers::wire
