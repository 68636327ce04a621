// One service, kept connected and watched for silence. It lives on the network thread.
#pragma once

#include "gui/model/access.hpp"
#include "wire/link.hpp"

namespace blomers::gui {

/// A call's result, or else why there is none.
using OnResult = std::function<void(Json& result, const QString& error)>;

class Peer {
 public:
  struct Events {
    std::function<void(wire::Connection&)> opened;  ///< before it counts as up
    std::function<void()> changed;
  };

  /// `notifications` must outlive it.
  Peer(wire::EventLoop& loop, wire::Target target, const wire::Methods* notifications, Events events);

  const PeerState& state() const { return state_; }
  bool up() const { return state_.phase == PeerState::Phase::up; }

  /// Calls back exactly once, unless the peer is destroyed first.
  void call(std::string_view method, const Json& params, const OnResult& done);

 private:
  void ask_who_we_are();
  void change_to(PeerState state);

  Events events_;
  std::string token_;
  PeerState state_;
  wire::Timer next_question_;
  wire::Link link_;
};

}  // namespace blomers::gui
