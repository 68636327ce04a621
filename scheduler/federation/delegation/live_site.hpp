// Runs a Site's timers on an event loop.
#pragma once

#include "scheduler/federation/negotiation/site.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::federation {

class LiveSite {
 public:
  /// `after_tick` is called soon after anything may have changed, and never from within the site.
  LiveSite(wire::EventLoop& loop, Context context, std::vector<Agreement> stored,
           std::function<void()> after_tick)
      : clock_(context.clock),
        site_(std::move(context), std::move(stored)),
        after_tick_(std::move(after_tick)),
        timer_(loop, [this] { tick(); }) {
    timer_.start(Seconds{0});
  }

  /// Use this for calls that may change `Site::next_due`: it schedules a tick.
  Site& act() {
    timer_.start(Seconds{0});
    return site_;
  }
  Site* operator->() { return &site_; }

 private:
  void tick() {
    timer_.start(Seconds{1});  // in case it throws
    site_.tick();
    timer_.start(std::max(site_.next_due() - clock_.monotonic(), Seconds{1e-3}));
    after_tick_();
  }

  const Clock& clock_;
  Site site_;
  std::function<void()> after_tick_;
  wire::Timer timer_;
};

}  // namespace blomers::federation
