// Opening, closing and sending. What it receives is in connection_input.cpp.
#include "wire/connection.hpp"

#include <fmt/core.h>

#include "core/json.hpp"

namespace blomers::wire {

Connection::Connection(EventLoop& loop, std::unique_ptr<Stream> stream, Credentials credentials,
                       std::shared_ptr<const ConnectionOptions> options)
    : loop_(loop),
      stream_(std::move(stream)),
      credentials_(std::move(credentials)),
      options_(std::move(options)),
      resume_(loop, [this] { advance(); }),
      last_message_(system_clock().monotonic()) {
  stream_->notify({.secured = [this] { credentials_.certificate = stream_->peer_certificate(); },
                   .progress = [this] { advance(); },
                   .ended =
                       [this] {
                         peer_ended_ = true;
                         advance();
                       },
                   .failed = [this](const std::string& cause) { close(cause); }});
}

std::shared_ptr<Connection> Connection::open(EventLoop& loop, std::unique_ptr<Stream> stream,
                                             Credentials credentials,
                                             std::shared_ptr<const ConnectionOptions> options) {
  return std::shared_ptr<Connection>(
      new Connection(loop, std::move(stream), std::move(credentials), std::move(options)));
}

void Connection::call(std::string_view method, const Json& params, OnAnswer on_answer, Seconds timeout) {
  send(begin_call(method, params, std::move(on_answer), timeout));
}

void Connection::ping(OnAnswer on_answer, Seconds timeout) {
  std::string request = begin_call("auth", nullptr, std::move(on_answer), timeout);
  if (is_open()) stream_->write_ungated(std::move(request));
}

/// Gives the request to send.
std::string Connection::begin_call(std::string_view method, const Json& params, OnAnswer on_answer,
                                   Seconds timeout) {
  const std::int64_t id = ++last_id_;
  const std::string silence = is_open() ? fmt::format("{} gave no answer to {} in {}", credentials_.address,
                                                      method, format_duration(timeout))
                                        : fmt::format("the connection to {} is closed", credentials_.address);
  auto timer = std::make_unique<Timer>(loop_, [this, id, silence] {
    Json nothing;
    complete_call(id, nothing, RpcError(Fault::unavailable, silence));
  });
  timer->start(is_open() ? timeout : Seconds{0});
  pending_calls_.emplace(id, PendingCall{std::move(on_answer), std::move(timer)});
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},"method":{},"params":{}}})"
                     "\n",
                     id, dump_json(method), params.is_null() ? "{}" : dump_json(params));
}

void Connection::notify(std::string_view method, const Json& params) {
  notify_text(method, params.is_null() ? "{}" : dump_json(params));
}

void Connection::notify_text(std::string_view method, std::string_view params) {
  if (!is_open() || http_ || finishing_) return;
  if (std::cmp_greater(stream_->unsent(), options_->limits.unsent.count)) {
    // Closing here would call back into a caller that is iterating over its subscribers.
    finishing_ = true;
    return loop_.post([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->close("it does not read what it subscribed to");
    });
  }
  send(fmt::format(R"({{"jsonrpc":"2.0","method":"{}","params":{}}})"
                   "\n",
                   method, params));
}

void Connection::close(const std::string& reason) {
  if (!is_open()) return;
  const auto kept_alive = shared_from_this();
  stream_.reset();
  http_.reset();
  page_.reset();
  resume_.cancel();
  count_buffered();
  const RpcError lost(Fault::unavailable,
                      fmt::format("lost the connection to {}: {}", credentials_.address, reason));
  for (Json nothing; !pending_calls_.empty();) complete_call(pending_calls_.begin()->first, nothing, lost);
  for (const auto& callback : std::exchange(on_close_, {})) callback(reason);
}

void Connection::finish() {
  finishing_ = true;
  if (is_open()) resume_.start(Seconds{0});
}

void Connection::on_close(std::function<void(const std::string&)> callback) {
  on_close_.push_back(std::move(callback));
}

void Connection::on_notification(std::string method, std::function<void(const Json&)> callback) {
  notification_ = std::move(method);
  on_notification_ = std::move(callback);
}

Seconds Connection::idle_time() const {
  return unanswered_ > 0 ? Seconds{0} : system_clock().monotonic() - last_message_;
}

void Connection::complete_call(std::int64_t id, Json& result, const std::optional<RpcError>& error) {
  const auto kept_alive = shared_from_this();
  if (auto entry = pending_calls_.extract(id)) entry.mapped().on_answer(result, error);
}

Call::Respond Connection::responder(std::function<std::string(std::string)> frame) {
  ++unanswered_;
  return [weak = weak_from_this(), loop = &loop_, frame = std::move(frame)](std::string response) {
    if (weak.expired()) return;
    loop->dispatch([weak, bytes = frame(std::move(response))]() mutable {
      const auto self = weak.lock();
      if (!self || !self->is_open()) return;
      --self->unanswered_;
      self->send(std::move(bytes));
      if (!self->advancing_ && !self->resume_.pending()) self->resume_.start(Seconds{0});
    });
  };
}

Methods::SendPage Connection::page_sender() {
  ++unanswered_;
  return [weak = weak_from_this(), loop = &loop_](http::Response response) {
    if (weak.expired()) return;
    loop->dispatch([weak, page = std::make_shared<http::Response>(std::move(response))] {
      const auto self = weak.lock();
      if (!self || !self->is_open()) return;
      --self->unanswered_;
      self->send_page(std::move(*page));
    });
  };
}

void Connection::send_page(http::Response page) {
  if (page.body.size() <= page_piece_size) {
    send(http::serialise(page));
  } else {
    send(http::serialise_head(page));
    if (!is_open()) return;
    page_ = std::make_unique<PageBody>();
    page_->bytes = std::move(page.body);
    page_->next_piece.emplace(loop_, [this] { send_piece_of_page(); });
  }
  if (is_open() && !advancing_) resume_.start(Seconds{0});
}

void Connection::send_piece_of_page() {
  const auto kept_alive = shared_from_this();
  std::string piece = page_->bytes.substr(page_->sent, page_piece_size);
  page_->sent += piece.size();
  if (page_->sent == page_->bytes.size()) page_.reset();
  send(std::move(piece));
  advance();
}

void Connection::send(std::string bytes) {
  if (!is_open() || bytes.empty()) return;
  last_message_ = system_clock().monotonic();
  stream_->write(std::move(bytes));
  count_buffered();
}

void Connection::send_last(std::string bytes) {
  send(std::move(bytes));
  finishing_ = true;
}

void Connection::count_buffered() {
  const std::size_t held = (http_ ? http_->size() : 0) + (page_ ? page_->bytes.size() : 0);
  const std::size_t now = is_open() ? stream_->unread() + stream_->unsent() + held : 0;
  const std::size_t before = std::exchange(buffered_, now);
  if (on_buffered_ && now != before) on_buffered_(static_cast<std::ptrdiff_t>(now - before));
}

}  // namespace blomers::wire
