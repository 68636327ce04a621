// Tells systemd, if it started us, that the service is ready and that its loop still turns.
#pragma once

#include <string_view>

#include "wire/net/event_loop.hpp"

namespace blomers::wire {

/// Make it once the service answers. It speaks the sd_notify protocol, which is one datagram, itself:
/// libsystemd would load five more libraries into every agent.
class ServiceNotifier {
 public:
  explicit ServiceNotifier(EventLoop& loop);
  ~ServiceNotifier();

 private:
  Timer watchdog_;
};

}  // namespace blomers::wire
