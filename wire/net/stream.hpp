// The bytes of one socket, plain or under TLS, buffered so that nothing blocks.
#pragma once

#include <functional>
#include <list>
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
  /// Waits at the loop's output gate, if that is closed.
  void write(std::string bytes);
  /// Goes ahead of what waits at the gate.
  void write_ungated(std::string bytes);
  /// Tells the peer that no more will come. Only when nothing is unsent.
  void end_writing();

  bool is_handshaking() const;
  std::size_t unread() const;
  std::size_t unsent() const;
  bool secure() const { return secure_; }
  std::optional<tls::Holder> peer_certificate() const;

 private:
  friend class OutputGate;

  struct Held {
    OutputGate::Position until;
    std::string bytes;
  };

  void report(short what);
  bool must_hold() const { return !held_.empty() || !gate_.is_open(); }
  void hold(std::string bytes);
  void send_released();

  OutputGate& gate_;
  std::list<Held> held_;
  std::size_t held_size_ = 0;
  bufferevent* buffers_ = nullptr;
  bool secure_;
  bool reading_ = true;
  std::string line_start_;  ///< unread bytes that hold no line end
  Events events_;
};

}  // namespace blomers::wire
