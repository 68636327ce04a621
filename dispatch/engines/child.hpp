// A program that an engine talks to in lines, without blocking the loop.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "dispatch/engines/spawn.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::dispatch {

/// Destroying it closes the program's streams, and leaves it running.
class Child {
 public:
  struct Events {
    std::function<void(std::string_view)> line;  ///< of its output; may be empty, and must not destroy it
    /// With the last that it wrote to its errors. May destroy it.
    std::function<void(int status, const std::string& errors)> exited;
  };

  /// Throws an Error.
  Child(wire::EventLoop& loop, Spawn what, Events events);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  void send(std::string_view text);
  /// Sends `text`, and then ends its input.
  void send_last(std::string_view text);
  /// Sends SIGTERM to its process group.
  void terminate() const;

 private:
  void flush();
  void read();
  void reap();

  wire::EventLoop& loop_;
  Events events_;
  pid_t id_ = 0;  ///< 0 once reaped
  FileDescriptor socket_;
  FileDescriptor errors_;
  std::string unsent_;
  std::string unread_;
  bool closing_ = false;
  std::optional<wire::Watch> readable_;
  std::optional<wire::Watch> writable_;
  wire::Timer reap_;
};

}  // namespace blomers::dispatch
