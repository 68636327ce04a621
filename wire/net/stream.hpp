// The bytes of one socket, plain or under TLS, buffered so that nothing blocks.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/file.hpp"
#include "wire/net/event_loop.hpp"
#include "wire/tls/context.hpp"

struct bufferevent;

namespace blomers::wire {

class Stream {
 public:
  /// Any of these may destroy the stream.
  struct Events {
    Callback secured;   ///< the TLS handshake is done
    Callback progress;  ///< bytes came in, or all that was written has gone out
    Callback ended;     ///< the peer will send no more, but may still be reading
    std::function<void(std::string)> failed;
  };

  /// With a `session`, the handshake starts at once.
  Stream(EventLoop& loop, FileDescriptor socket, tls::Session session = {});
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  void notify(Events events) { events_ = std::move(events); }
  void set_reading(bool reading);

  /// The next whole line, without its end.
  std::optional<std::string> take_line();
  std::string take_all();
  void write(std::string bytes);
  /// Tells the peer that no more will come. Only when nothing is unsent.
  void end_writing();

  bool is_handshaking() const;
  std::size_t unread() const;
  std::size_t unsent() const;
  bool secure() const { return secure_; }
  std::optional<tls::Holder> peer_certificate() const;

 private:
  void report(short what);

  bufferevent* buffers_ = nullptr;
  bool secure_;
  bool reading_ = true;
  std::string line_start_;  ///< unread bytes that hold no line end
  Events events_;
};

}  // namespace blomers::wire
