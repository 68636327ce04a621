#include "wire/service_notifier.hpp"

#include <systemd/sd-daemon.h>

#include <chrono>
#include <cstdint>

namespace blomers::wire {

ServiceNotifier::ServiceNotifier(EventLoop& loop) : watchdog_(loop, [] { sd_notify(0, "WATCHDOG=1"); }) {
  sd_notify(0, "READY=1");
  if (std::uint64_t limit = 0; sd_watchdog_enabled(0, &limit) > 0) {
    sd_notify(0, "WATCHDOG=1");
    watchdog_.repeat(std::chrono::microseconds(limit / 3));
  }
}

ServiceNotifier::~ServiceNotifier() {
  if (stopping_) sd_notify(0, "STOPPING=1");
}

}  // namespace blomers::wire
