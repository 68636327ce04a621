#include "dispatch/dispatcher/start_guard.hpp"

#include "dispatch/supervisor/records/attempt_files.hpp"

namespace blomers::dispatch {

StartGuard::StartGuard(wire::EventLoop& loop, Spool spool, ClaimFunction claim,
                       std::unique_ptr<Engine> engine)
    : spool_(std::move(spool)),
      claim_(std::move(claim)),
      engine_(std::move(engine)),
      review_(loop, [this] { review(); }) {}

void StartGuard::start(const Order& order, Listener listener) {
  held_[order.stem()] = {order, std::move(listener)};
  review_.start(Seconds{0});
}

void StartGuard::stop(const Order& order) {
  const auto held = held_.find(order.stem());
  if (held == held_.end()) return engine_->stop(order);
  held->second.order.stop = true;
}

void StartGuard::review() {
  for (auto next = held_.begin(); next != held_.end();) {
    Held& held = next++->second;
    if (held.claiming) continue;
    try {
      pass_on(held);
    } catch (const SpoolFull& full) {
      review_.start(Seconds{1});
      held.order.stop && !held.order.repeated ? finish(held, {Outcome::stopped})
                                              : held.listener(waiting_for_room(full));
    } catch (const Error& failure) {
      finish(held,
             {.outcome = held.order.repeated ? Outcome::unknown : Outcome::error, .message = failure.what()});
    }
  }
}

void StartGuard::pass_on(Held& held) {
  spool_.prepare(held.order.folder);
  if (!held.order.repeated) spool_.require_room();
  if (held.order.leased) {
    held.claiming = true;
    return claim_(held.order, [this, &held](bool granted) {
      held.claiming = held.order.leased = false;
      granted ? review_.start(Seconds{0}) : finish(held, taken_back());
    });
  }
  AttemptFiles(spool_, held.order).discard_if_stale();
  engine_->start(held.order, held.listener);
  held_.erase(held.order.stem());
}

void StartGuard::finish(const Held& held, const Status& status) {
  held_.extract(held.order.stem()).mapped().listener(status);
}

}  // namespace blomers::dispatch
