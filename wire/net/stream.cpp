#include "wire/net/stream.hpp"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"

namespace blomers::wire {
namespace {

/// Calls a copy, since the callback may destroy its own stream.
void raise_event(Callback event) {  // NOLINT(performance-unnecessary-value-param)
  if (event) log::failures_of(event);
}

void move_bytes(evbuffer* buffer, std::size_t count, std::string& to) {
  to.resize(to.size() + count);
  evbuffer_remove(buffer, to.data() + to.size() - count, count);
}

/// A TLS 1.3 client may write before the server has judged its certificate. The write can then fail first,
/// and leave unread the alert that says why.
unsigned long last_tls_error(bufferevent* buffers) {
  const unsigned long reported = bufferevent_get_openssl_error(buffers);
  SSL* session = bufferevent_openssl_get_ssl(buffers);
  if (ERR_GET_LIB(reported) == ERR_LIB_SSL || SSL_is_init_finished(session) == 0) return reported;
  char next = 0;
  ERR_clear_error();
  SSL_peek(session, &next, 1);
  const unsigned long found = ERR_get_error();
  ERR_clear_error();
  return ERR_GET_REASON(found) > SSL_AD_REASON_OFFSET ? found : reported;
}

}  // namespace

Stream::Stream(EventLoop& loop, FileDescriptor socket, tls::Session session)
    : gate_(loop.output_gate()), secure_(session != nullptr) {
  const int on = 1;
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (secure_) {
    const auto side =
        SSL_is_server(session.get()) != 0 ? BUFFEREVENT_SSL_ACCEPTING : BUFFEREVENT_SSL_CONNECTING;
    buffers_ = bufferevent_openssl_socket_new(loop.base(), socket.release(), session.release(), side,
                                              BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS);
  } else {
    buffers_ = bufferevent_socket_new(loop.base(), socket.release(), BEV_OPT_CLOSE_ON_FREE);
  }
  if (buffers_ == nullptr) throw std::bad_alloc();
  const auto on_progress = [](bufferevent*, void* self) {
    raise_event(static_cast<Stream*>(self)->events_.progress);
  };
  const auto on_event = [](bufferevent*, short what, void* self) {
    static_cast<Stream*>(self)->report(what);
  };
  bufferevent_setcb(buffers_, on_progress, on_progress, on_event, this);
  bufferevent_set_max_single_write(buffers_, 1 << 20);
  bufferevent_enable(buffers_, EV_READ);
}

Stream::~Stream() {
  gate_.holding_.erase(this);
  bufferevent_free(buffers_);
}

void Stream::set_reading(bool reading) {
  if (std::exchange(reading_, reading) == reading) return;
  (reading ? bufferevent_enable : bufferevent_disable)(buffers_, EV_READ);
}

std::optional<std::string> Stream::take_line() {
  evbuffer* input = bufferevent_get_input(buffers_);
  const ev_ssize_t end = evbuffer_search_eol(input, nullptr, nullptr, EVBUFFER_EOL_LF).pos;
  // A long line is moved out as it comes, since every search walks the buffer from its start.
  move_bytes(input, end < 0 ? evbuffer_get_length(input) : end, line_start_);
  if (end < 0) return std::nullopt;
  evbuffer_drain(input, 1);
  return std::exchange(line_start_, {});
}

std::string Stream::take_all() {
  evbuffer* input = bufferevent_get_input(buffers_);
  move_bytes(input, evbuffer_get_length(input), line_start_);
  return std::exchange(line_start_, {});
}

void Stream::write(std::string bytes) {
  must_hold() ? hold(std::move(bytes)) : write_ungated(std::move(bytes));
}

void Stream::hold(std::string bytes) {
  gate_.holding_.insert(this);
  held_size_ += bytes.size();
  held_.push_back({gate_.awaited_, std::move(bytes)});
}

void Stream::send_released() {
  const std::size_t before = held_size_;
  for (; !held_.empty() && held_.front().until <= gate_.released_; held_.pop_front()) {
    held_size_ -= held_.front().bytes.size();
    write_ungated(std::move(held_.front().bytes));
  }
  if (held_.empty()) gate_.holding_.erase(this);
  if (held_size_ != before) raise_event(events_.progress);
}

void Stream::write_ungated(std::string bytes) {
  constexpr std::size_t quick_to_copy = 1 << 20;
  std::size_t sent = 0;
  if (!secure_ && unsent() == held_size_) {
    // Sending at once saves three system calls. A failure shows again when libevent tries the rest.
    sent = std::max<ssize_t>(
        ::send(bufferevent_getfd(buffers_), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT), 0);
  }
  const std::size_t left = bytes.size() - sent;
  if (left > quick_to_copy) {
    auto* const kept = new std::string(std::move(bytes));
    const auto release = [](const void*, std::size_t, void* text) { delete static_cast<std::string*>(text); };
    evbuffer_add_reference(bufferevent_get_output(buffers_), kept->data() + sent, left, release, kept);
  } else if (left > 0) {
    bufferevent_write(buffers_, bytes.data() + sent, left);
  }
}

void Stream::end_writing() {
  ::shutdown(bufferevent_getfd(buffers_), SHUT_WR);
}

bool Stream::is_handshaking() const {
  return secure_ && SSL_is_init_finished(bufferevent_openssl_get_ssl(buffers_)) == 0;
}

std::size_t Stream::unread() const {
  return line_start_.size() + evbuffer_get_length(bufferevent_get_input(buffers_));
}

std::size_t Stream::unsent() const {
  return evbuffer_get_length(bufferevent_get_output(buffers_)) + held_size_;
}

std::optional<tls::Holder> Stream::peer_certificate() const {
  return secure_ ? tls::peer_of(bufferevent_openssl_get_ssl(buffers_)) : std::nullopt;
}

void Stream::report(short what) {
  if ((what & BEV_EVENT_CONNECTED) != 0) return raise_event(events_.secured);
  const int system_error = errno;
  const std::string tls_fault =
      secure_ ? tls::failure_of(bufferevent_openssl_get_ssl(buffers_), last_tls_error(buffers_)) : "";
  // Once the peer has ended, OpenSSL reports a write that fails as another end.
  const bool is_end = tls_fault.empty() && (what & BEV_EVENT_EOF) != 0;
  if (is_end && (what & BEV_EVENT_WRITING) == 0) {
    // At the end of its input, libevent stops a TLS stream's output too.
    if (secure_ && evbuffer_get_length(bufferevent_get_output(buffers_)) > 0)
      bufferevent_enable(buffers_, EV_WRITE);
    return raise_event(events_.ended);
  }
  const std::string cause =
      tls_fault.empty() ? errno_text(system_error != 0 && !is_end ? system_error : ECONNRESET) : tls_fault;
  if (events_.failed) raise_event([failed = events_.failed, cause] { failed(cause); });
}

}  // namespace blomers::wire
