// A client of one scheduler or agent, which reconnects and sends heartbeats. It lives on the network thread.
#pragma once

#include "gui/model/access.hpp"
#include "wire/link.hpp"

namespace blomers::gui {

/// A call's result, or else why there is none.
using OnResult = std::function<void(const Json& result, const QString& error)>;

class ServiceClient {
 public:
  struct Events {
    std::function<void(wire::Connection&)> opened;  ///< before it counts as up
    std::function<void()> changed;
  };

  /// `notifications` must outlive it.
  ServiceClient(wire::EventLoop& loop, wire::Target target, const wire::Methods* notifications,
                Events events);

  const ConnectionState& state() const { return state_; }
  bool up() const { return state_.phase == ConnectionState::Phase::up; }

  /// Calls back exactly once, unless the client is destroyed first.
  void call(std::string_view method, const Json& params, const OnResult& done);

 private:
  void send_heartbeat();
  void change_to(ConnectionState state);

  Events events_;
  std::string token_;
  ConnectionState state_;
  wire::Timer heartbeat_;
  wire::Link link_;
};

}  // namespace blomers::gui
