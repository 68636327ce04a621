// A JSON-RPC request that a method must answer, and the error codes.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/json_fwd.hpp"
#include "wire/net/identity.hpp"

namespace blomers::wire {

class Connection;

/// The "code" of a JSON-RPC error. Those from -32001 on are ours.
enum class Fault {
  parse = -32700,
  invalid_request = -32600,
  unknown_method = -32601,
  invalid_params = -32602,
  internal = -32603,
  forbidden = -32001,
  not_found = -32002,
  unavailable = -32003,  ///< no answer, or not now: the same request may succeed later
  too_large = -32004,
  key_refused = -32005,  ///< revoked, or another machine's: join with a new key
  id_taken = -32006,     ///< by pool.attach: the node's ID is another machine's
};

class RpcError : public Error {
 public:
  RpcError(Fault fault, const std::string& message) : Error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

/// A copyable handle that may be kept and answered later, from any thread. The first answer counts.
/// If the last copy goes unanswered, the caller gets an error.
class Call {
 public:
  /// Takes the whole response, or nothing if the request was a notification.
  using Respond = std::function<void(std::string)>;

  /// `id` is the request's, as JSON text; empty for a notification.
  Call(std::string id, Json params, Caller caller, std::weak_ptr<Connection> connection, Respond respond);

  /// An object, or null if none was sent.
  const Json& params() const;
  const Caller& caller() const;
  /// Null once it has closed. On the loop's thread only.
  std::shared_ptr<Connection> connection() const;
  bool is_notification() const;
  /// The same request with no connection, for methods that run on another loop.
  Call detached() const;

  void reply(const Json& result) const;
  /// As `reply`, with a result that is JSON text on one line already.
  void reply_text(std::string_view result) const;
  void fail(Fault fault, std::string_view message) const;

  /// Runs `work`, and turns what it throws into the answer: an InputError means invalid params.
  void attempt(const std::function<void()>& work) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// A whole error response to the request whose id is the JSON text `id`.
std::string error_response(std::string_view id, Fault fault, std::string_view message);

}  // namespace blomers::wire
