// JSON-RPC 2.0 in both directions over one stream, one message per line.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "wire/limits.hpp"
#include "wire/methods.hpp"
#include "wire/net/stream.hpp"

namespace blomers::wire {

/// Receives the result of an outgoing call, or its error.
using OnAnswer = std::function<void(Json& result, const std::optional<RpcError>& error)>;

constexpr Seconds default_call_timeout{30};

/// How the peer of a connection is served.
struct ConnectionOptions {
  const Methods* methods = nullptr;  ///< must outlive the connection; without any, requests are refused
  Authenticator authenticate = local_caller;
  Limits limits;
};

/// A Server or a Link owns it. Others keep a weak pointer, or release it when it closes.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  static std::shared_ptr<Connection> open(EventLoop& loop, std::unique_ptr<Stream> stream,
                                          Credentials credentials,
                                          std::shared_ptr<const ConnectionOptions> options);

  /// `on_answer` is called exactly once, never from within this call, unless the owner drops the
  /// connection without closing it. No answer in time, or a lost connection, is Fault::unavailable.
  void call(std::string_view method, const Json& params, OnAnswer on_answer,
            Seconds timeout = default_call_timeout);
  /// A call that any Connection answers. It says nothing, so it does not wait at the loop's output gate.
  void ping(OnAnswer on_answer, Seconds timeout);
  void notify(std::string_view method, const Json& params);
  /// As `notify`, with params that are JSON text on one line already.
  void notify_text(std::string_view method, std::string_view params);

  void close(const std::string& reason);
  /// Reads no more, and closes once every request is answered and all is sent.
  void finish();
  bool is_open() const { return stream_ != nullptr; }
  bool is_handshaking() const { return is_open() && stream_->is_handshaking(); }
  void on_close(std::function<void(const std::string& reason)> callback);

  /// Replaces the options, for example once an agent has connected to its scheduler.
  void set_options(std::shared_ptr<const ConnectionOptions> options) { options_ = std::move(options); }
  /// From now on the peer speaks for the holder of `credentials`.
  void set_credentials(Credentials credentials) { credentials_ = std::move(credentials); }
  /// Takes one kind of notification, whatever the options' methods are.
  void on_notification(std::string method, std::function<void(const Json& params)> callback);
  /// Calls back with each change in the number of buffered bytes, input and output together.
  void on_buffered(std::function<void(std::ptrdiff_t)> callback) { on_buffered_ = std::move(callback); }

  const Credentials& credentials() const { return credentials_; }
  Caller caller() const { return options_->authenticate(credentials_); }
  std::size_t buffered() const { return buffered_; }
  /// Since the last whole message either way; zero while a request is in progress.
  Seconds idle_time() const;

 private:
  struct PendingCall {
    OnAnswer on_answer;
    std::unique_ptr<Timer> timeout;
  };

  static constexpr std::size_t page_piece_size = 256 << 10;

  /// A long page goes out in pieces, so that it does not hold up the loop.
  struct PageBody {
    std::string bytes;
    std::size_t sent = 0;
    std::optional<Timer> next_piece;
  };

  Connection(EventLoop& loop, std::unique_ptr<Stream> stream, Credentials credentials,
             std::shared_ptr<const ConnectionOptions> options);

  std::string begin_call(std::string_view method, const Json& params, OnAnswer on_answer, Seconds timeout);
  void advance();
  void linger();
  bool may_take_request();
  bool take_next();
  void take_line(const std::string& line);
  void take_http(std::string_view bytes);
  void take_message(std::string_view text, const Call::Respond& respond);
  void take_answer(Json& message);
  void take_token(const Json& message, const Call::Respond& respond);
  void complete_call(std::int64_t id, Json& result, const std::optional<RpcError>& error);
  Call::Respond responder(std::function<std::string(std::string)> frame);
  Methods::SendPage page_sender();
  void send_page(http::Response page);
  void send_piece_of_page();
  Bytes message_limit() const;
  void send(std::string bytes);
  void send_last(std::string bytes);
  void count_buffered();

  EventLoop& loop_;
  std::unique_ptr<Stream> stream_;
  Credentials credentials_;
  std::shared_ptr<const ConnectionOptions> options_;
  std::unique_ptr<http::RequestReader> http_;  ///< once the first line has shown that the peer speaks HTTP
  std::unique_ptr<PageBody> page_;
  Timer resume_;
  bool first_line_ = true;
  bool advancing_ = false;
  bool peer_ended_ = false;
  bool finishing_ = false;  ///< nothing more is read, and it closes when all is answered and sent
  std::size_t unanswered_ = 0;
  std::size_t buffered_ = 0;
  std::optional<Instant> linger_until_;
  Instant last_message_;
  Instant rate_limit_time_;  ///< leaky bucket: each request advances it; a peer over 1 s ahead waits
  std::int64_t last_id_ = 0;
  std::map<std::int64_t, PendingCall> pending_calls_;
  std::vector<std::function<void(const std::string&)>> on_close_;
  std::function<void(std::ptrdiff_t)> on_buffered_;
  std::string notification_;
  std::function<void(const Json&)> on_notification_;
};

}  // namespace blomers::wire
