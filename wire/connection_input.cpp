// What a connection receives: lines of JSON-RPC or one HTTP request, taken within the limits.
#include <fmt/core.h>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "wire/connection.hpp"
#include "wire/http/policy.hpp"

namespace blomers::wire {
namespace {

std::string as_line(std::string response) {
  if (!response.empty()) response += '\n';
  return response;
}

std::string as_http(std::string response) {
  const int status = response.empty() ? 204 : 200;
  return http::serialise({status, "application/json", as_line(std::move(response))});
}

}  // namespace

void Connection::advance() {
  if (!is_open()) return;
  const auto kept_alive = shared_from_this();
  advancing_ = true;
  bool willing = may_take_request();
  // A short time slice keeps a busy peer from delaying the others.
  const Instant turn_ends = system_clock().monotonic() + Seconds{0.002};
  while (willing && take_next() && is_open()) {
    willing = may_take_request();
    if (willing && stream_->unread() > 0 && system_clock().monotonic() > turn_ends) {
      resume_.start(Seconds{1e-6});
      willing = false;
    }
  }
  advancing_ = false;
  if (!is_open()) return;
  if (finishing_) stream_->take_all();
  stream_->set_reading((willing || finishing_) && !peer_ended_);
  count_buffered();
  if (!is_open() || stream_->unsent() > 0) return;
  const bool heard_all = finishing_ || (peer_ended_ && stream_->unread() == 0);
  if (page_) {
    if (!page_->next_piece->pending()) page_->next_piece->start(Seconds{1e-6});
  } else if (heard_all && unanswered_ == 0) {
    linger();
  }
}

/// Lingering close: closing while the peer still sends would reset the connection and lose our last response.
void Connection::linger() {
  const Instant now = system_clock().monotonic();
  if (peer_ended_ || now >= linger_until_.value_or(Instant::max())) return close("closed by the other side");
  if (!linger_until_) {
    stream_->end_writing();
    linger_until_ = now + Seconds{5};
  }
  resume_.start(*linger_until_ - now);
}

bool Connection::may_take_request() {
  // A peer that does not read its answers gets no more of them, unless we await its own.
  constexpr std::size_t unsent_answers = 1 << 20;
  if (finishing_ || unanswered_ >= options_->limits.unanswered) return false;
  if (stream_->unsent() > unsent_answers && pending_calls_.empty()) return false;
  const Seconds ahead = rate_limit_time_ - system_clock().monotonic() - Seconds{1};
  if (ahead > Seconds{0}) resume_.start(ahead);
  return ahead <= Seconds{0};
}

bool Connection::take_next() {
  if (http_) {
    take_http(stream_->take_all());
    return false;
  }
  std::optional<std::string> line = stream_->take_line();
  if (!line && peer_ended_ && stream_->unread() > 0) line = stream_->take_all();
  const std::size_t size = line ? line->size() : stream_->unread();
  if (std::cmp_greater(size, options_->limits.unprivileged_message.count) &&
      std::cmp_greater(size, message_limit().count)) {
    send_last(
        as_line(error_response("null", Fault::too_large,
                               "the message is larger than the limit of " + format_bytes(message_limit()))));
    return false;
  }
  if (!line) return false;
  take_line(*line);
  return true;
}

Bytes Connection::message_limit() const {
  return caller().role == Role::unprivileged ? options_->limits.unprivileged_message
                                             : options_->limits.message;
}

void Connection::take_line(const std::string& line) {
  if (std::exchange(first_line_, false) && options_->methods != nullptr && http::is_request_line(line)) {
    // From here on nothing is read as a line, or a web page could put a request in a form's body.
    http_ = std::make_unique<http::RequestReader>(options_->limits.message);
    return take_http(line + '\n');
  }
  if (!trim(line).empty()) take_message(line, responder(as_line));
}

void Connection::take_http(std::string_view bytes) {
  const bool had_head = http_->head() != nullptr;
  std::optional<http::Response> response = http_->feed(bytes);
  const http::Request* request = http_->head();
  if (!response && request != nullptr && !had_head) {
    if (!request->bearer_token.empty()) credentials_.token = request->bearer_token;
    response = http::check_request(*request, stream_->secure());
    if (!response && request->expects_continue) send("HTTP/1.1 100 Continue\r\n\r\n");
  }
  if (!response && request != nullptr && request->method == "GET") {
    finishing_ = true;
    return options_->methods->page(request->path, caller(), page_sender());
  }
  if (!response && std::cmp_greater(http_->size(), message_limit().count)) {
    response = http::Response{.status = 413, .body = "the request is too large\n"};
  }
  if (response) return send_last(http::serialise(*response));
  if (!http_->complete()) return;
  finishing_ = true;
  take_message(http_->take_body(), responder(as_http));
}

void Connection::take_message(std::string_view text, const Call::Respond& respond) {
  const Limits& limits = options_->limits;
  last_message_ = system_clock().monotonic();
  rate_limit_time_ = std::max(rate_limit_time_, last_message_) + Seconds{1 / limits.requests_per_second};
  Json message;
  try {
    message = parse_json(text, "", limits.values);
  } catch (const InputError& error) {
    return respond(error_response("null", Fault::parse, error.what()));
  }
  if (message.is_object() && !message.contains("method") &&
      (message.contains("result") || message.contains("error"))) {
    respond("");
    return take_answer(message);
  }
  if (message.is_array()) {
    rate_limit_time_ +=
        Seconds{static_cast<double>(std::min(message.size(), limits.batch)) / limits.requests_per_second};
    if (message.size() > limits.batch) {
      return respond(error_response("null", Fault::too_large,
                                    fmt::format("a batch holds at most {} requests", limits.batch)));
    }
  }
  if (member(message, "method") == "auth") return take_token(message, respond);
  if (on_notification_ && member(message, "method") == notification_) {
    respond("");
    return log::failures_of([&] { on_notification_(member(message, "params")); });
  }
  static const Methods none;
  const auto options = options_;  // a method may change them
  (options->methods != nullptr ? *options->methods : none)
      .answer(std::move(message), caller(), weak_from_this(), respond);
}

void Connection::take_answer(Json& message) {
  const Json& id = member(message, "id");
  const Json& error = member(message, "error");
  const Json& code = member(error, "code");
  const Json& text = member(error, "message");
  std::optional<RpcError> failure;
  if (!error.is_null()) {
    failure.emplace(code.is_number_integer() ? static_cast<Fault>(code.get<int>()) : Fault::internal,
                    text.is_string() ? text.get<std::string>() : "the other side gave no reason");
  }
  if (id.is_number_integer()) return complete_call(id.get<std::int64_t>(), message["result"], failure);
  // An error with no id means that the peer could not read a message; the latest is the likely one.
  if (failure && !pending_calls_.empty())
    complete_call(pending_calls_.rbegin()->first, message["result"], failure);
}

void Connection::take_token(const Json& message, const Call::Respond& respond) {
  Methods methods;
  methods.add("auth", Role::unprivileged, "token", [this](const Call& call) {
    const std::optional<std::string> token = optional_member<std::string>(call.params(), "token");
    if (token) credentials_.token = *token;
    const Caller now = caller();
    if (token && now.user.empty())
      throw RpcError(Fault::forbidden, "the token is unknown, expired or revoked");
    call.reply(
        {{"user", now.user}, {"role", name_of(now.role)}, {"time", unix_seconds(system_clock().utc())}});
  });
  methods.answer(message, {}, weak_from_this(), respond);
}

}  // namespace blomers::wire
