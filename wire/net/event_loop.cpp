#include "wire/net/event_loop.hpp"

#include <event2/event.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cmath>
#include <csignal>

#include "core/error.hpp"
#include "core/log.hpp"

namespace blomers::wire {
namespace {

short flags_of(Watch::Kind kind) {
  if (kind == Watch::Kind::readable) return EV_READ | EV_PERSIST;
  if (kind == Watch::Kind::writable) return EV_WRITE | EV_PERSIST;
  return kind == Watch::Kind::signal ? EV_SIGNAL | EV_PERSIST : 0;
}

void call_back(evutil_socket_t /*source*/, short /*what*/, void* owner) {
  const std::shared_ptr<Callback> kept_alive = *static_cast<std::shared_ptr<Callback>*>(owner);
  log::failures_of(*kept_alive);
}

}  // namespace

Watch::Watch(EventLoop& loop, Kind kind, int source, Callback callback)
    : callback_(std::make_shared<Callback>(std::move(callback))),
      event_(event_new(loop.base(), source, flags_of(kind), call_back, &callback_)) {
  if (event_ == nullptr) throw std::bad_alloc();
  if (kind != Kind::timer) event_add(event_, nullptr);
}

Watch::~Watch() {
  event_free(event_);
}

Timer::Timer(EventLoop& loop, Callback callback)
    : watch_(loop, Watch::Kind::timer, -1, [this, fire = std::move(callback)] {
        if (period_ > Seconds{0}) repeat(period_);
        fire();
      }) {}

void Timer::start(Seconds delay) {
  period_ = Seconds{0};
  const long long microseconds = std::llround(std::clamp(delay.count(), 0.0, 1e9) * 1e6);
  const timeval span{microseconds / 1'000'000, microseconds % 1'000'000};
  event_add(watch_.event_, &span);
}

void Timer::repeat(Seconds period) {
  start(period);
  period_ = period;
}

void Timer::cancel() {
  event_del(watch_.event_);
}

bool Timer::pending() const {
  return event_pending(watch_.event_, EV_TIMEOUT, nullptr) != 0;
}

EventLoop::EventLoop()
    : base_(event_base_new(), event_base_free),
      thread_(std::this_thread::get_id()),
      wake_up_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!base_ || !wake_up_) throw_errno("cannot make an event loop");
  // Writing to a peer that has gone must be an error, not the end of the process.
  std::signal(SIGPIPE, SIG_IGN);
  watches_.push_back(
      std::make_unique<Watch>(*this, Watch::Kind::readable, wake_up_.get(), [this] { run_posted(); }));
}

void EventLoop::run() {
  run_until([this] { return std::exchange(stopped_, false); });
}

void EventLoop::run_until(const std::function<bool()>& done) {
  thread_ = std::this_thread::get_id();
  while (!done()) {
    if (event_base_loop(base(), EVLOOP_ONCE) < 0) throw_errno("the event loop failed");
  }
}

void EventLoop::stop() {
  post([this] { stopped_ = true; });
}

void EventLoop::post(Callback work) {
  const std::scoped_lock lock(mutex_);
  posted_.push_back(std::move(work));
  if (posted_.size() == 1) ::eventfd_write(wake_up_.get(), 1);
}

void EventLoop::dispatch(Callback work) {
  if (thread_ == std::this_thread::get_id()) return work();
  post(std::move(work));
}

void EventLoop::on_signal(int number, Callback callback) {
  watches_.push_back(std::make_unique<Watch>(*this, Watch::Kind::signal, number, std::move(callback)));
}

void EventLoop::stop_on_signals() {
  for (const int number : {SIGINT, SIGTERM}) on_signal(number, [this] { stop(); });
}

void EventLoop::run_posted() {
  std::vector<Callback> batch;
  {
    const std::scoped_lock lock(mutex_);
    eventfd_t rings = 0;
    ::eventfd_read(wake_up_.get(), &rings);
    batch.swap(posted_);
  }
  for (const Callback& work : batch) log::failures_of(work);
}

}  // namespace blomers::wire
