// Tells systemd, if it started us, that the service is ready and that its event loop is still running.
#pragma once

#include <string_view>

#include "wire/net/event_loop.hpp"

namespace blomers::wire {

/// Construct it once the service is ready to answer.
class ServiceNotifier {
 public:
  explicit ServiceNotifier(EventLoop& loop);
  ~ServiceNotifier();

  /// The service goes on after this object, on another loop.
  void hand_over() { stopping_ = false; }

 private:
  bool stopping_ = true;
  Timer watchdog_;
};

}  // namespace blomers::wire
