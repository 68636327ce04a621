// The community's logic on an event loop.
#pragma once

#include "scheduler/federation/negotiation/site.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::service {

class LiveSite {
 public:
  /// `after_tick` is called soon after anything may have changed, and never from within the site.
  LiveSite(wire::EventLoop& loop, federation::Context surroundings, std::vector<federation::Agreement> stored,
           std::function<void()> after_tick)
      : clock_(surroundings.clock),
        site_(std::move(surroundings), std::move(stored)),
        after_tick_(std::move(after_tick)),
        timer_(loop, [this] { tick(); }) {
    timer_.start(Seconds{0});
  }

  /// For calls that may change what is due.
  federation::Site& act() {
    timer_.start(Seconds{0});
    return site_;
  }
  federation::Site* operator->() { return &site_; }

 private:
  void tick() {
    timer_.start(Seconds{1});  // in case it throws
    site_.tick();
    timer_.start(std::max(site_.next_due() - clock_.monotonic(), Seconds{1e-3}));
    after_tick_();
  }

  const Clock& clock_;
  federation::Site site_;
  std::function<void()> after_tick_;
  wire::Timer timer_;
};

}  // namespace blomers::service
