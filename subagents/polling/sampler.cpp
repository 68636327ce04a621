#include "subagents/polling/sampler.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <mutex>

#include "core/error.hpp"
#include "core/file.hpp"

namespace blomers::subagents {
namespace {

/// A rate over less time than this is mostly the rounding of the kernel's counters.
constexpr Seconds least_span{0.25};
/// At this interval contention is seen in time anyway, and extra samples would only add to it.
constexpr Seconds fast_interval{1};
constexpr Seconds exit_timeout{1};

Instant instant_now() {
  return system_clock().monotonic();
}

/// Samples fall on a grid that all threads share, so an idle processor wakes once for all of them, and
/// the time that a sample takes does not add to the period.
Instant next_on_grid(Instant sampled, Seconds interval) {
  const Seconds cell = interval.count() == std::floor(interval.count()) ? Seconds{1} : interval;
  return Instant{cell * std::round((sampled + interval).time_since_epoch() / cell)};
}

}  // namespace

/// Shared with the thread, which may outlive the sampler.
class Sampler::Loop {
 public:
  Loop(SourceMaker make, Feed& feed, bool has_rates, ReadingObserver observe)
      : make_(std::move(make)), observe_(std::move(observe)), has_rates_(has_rates), feed_(&feed) {
    if (!wakeup_) throw_errno("cannot start a subagent");
  }

  void run() {
    while (!stopping_) {
      if (instant_now() >= due_) sample();
      wait();
    }
    source_.reset();
    const std::lock_guard lock(mutex_);
    ended_ = true;
    ending_.notify_all();
  }

  void wake_up() const { eventfd_write(wakeup_.get(), 1); }

  /// False if the thread is stuck.
  bool stop() {
    std::unique_lock lock(mutex_);
    feed_ = nullptr;
    stopping_ = true;
    wake_up();
    return ending_.wait_for(lock, exit_timeout, [this] { return ended_; });
  }

 private:
  void sample() {
    sampled_ = instant_now();
    reports::Reading reading;
    try {
      const bool is_new = !source_;
      if (is_new) source_ = make_();
      reading = source_->sample(sampled_);
      if (is_new && has_rates_) {
        due_ = sampled_ + least_span;
        return;
      }
    } catch (const std::exception& error) {
      reading = {.status = reports::Status::failed, .error = error.what()};
    }
    const Instant done = instant_now();
    if (observe_) observe_(reading);
    const std::lock_guard lock(mutex_);
    if (feed_ == nullptr) return;
    interval_ = feed_->deliver(std::move(reading), done - sampled_);
    due_ = next_on_grid(sampled_, interval_);
    if (due_ <= done) due_ = done + interval_;
  }

  void wait() {
    poll_fds_.assign(1, {wakeup_.get(), POLLIN, 0});
    if (source_) {
      source_->add_poll_fds(poll_fds_);
      due_ = std::min(due_, source_->wanted_at().value_or(due_));
    }
    const auto left =
        std::chrono::ceil<std::chrono::nanoseconds>(std::max(due_ - instant_now(), Seconds{0})).count();
    const timespec timeout{left / 1'000'000'000, left % 1'000'000'000};
    if (ppoll(poll_fds_.data(), poll_fds_.size(), &timeout, nullptr) <= 0) return;
    for (const pollfd& poll_fd : poll_fds_) {
      if (poll_fd.revents != 0) answer(poll_fd);
    }
  }

  void answer(const pollfd& poll_fd) {
    auto wake = Source::Wake::sample;
    if (eventfd_t wakeups = 0; poll_fd.fd == wakeup_.get()) {
      eventfd_read(poll_fd.fd, &wakeups);
    } else if (source_) {
      try {
        wake = source_->on_ready(poll_fd);
      } catch (const std::exception&) {
        // Its descriptor may stay ready for ever. A new source will work, or report why it cannot.
        source_.reset();
      }
    }
    if (wake == Source::Wake::ignore) return;
    if (wake == Source::Wake::sample || interval_ > fast_interval)
      due_ = std::min(due_, sampled_ + least_span);
    const std::lock_guard lock(mutex_);
    if (wake == Source::Wake::hurry && feed_ != nullptr) feed_->hurry();
  }

  const SourceMaker make_;
  const ReadingObserver observe_;
  const bool has_rates_;
  const FileDescriptor wakeup_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  std::condition_variable ending_;
  Feed* feed_;
  bool ended_ = false;

  // The thread's own.
  std::unique_ptr<Source> source_;
  std::vector<pollfd> poll_fds_;
  Instant sampled_;
  Instant due_;
  Seconds interval_{};
};

Sampler::Sampler(std::string_view name, SourceMaker make, Feed& feed, bool has_rates, Bytes stack,
                 ReadingObserver observe)
    : loop_(std::make_shared<Loop>(std::move(make), feed, has_rates, std::move(observe))) {
  using Handle = std::shared_ptr<Loop>;
  const auto start = [](void* handed) -> void* {
    const std::unique_ptr<Handle> loop(static_cast<Handle*>(handed));
    (*loop)->run();
    return nullptr;
  };
  // std::thread cannot be given a small stack.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack.count);
  auto* handle = new Handle(loop_);
  const int failure = pthread_create(&thread_, &attributes, start, handle);
  pthread_attr_destroy(&attributes);
  if (failure != 0) {
    delete handle;
    throw Error("cannot start a subagent: " + errno_text(failure));
  }
  pthread_setname_np(thread_, std::string(name).c_str());
}

Sampler::~Sampler() {
  if (loop_->stop()) {
    pthread_join(thread_, nullptr);
  } else {
    pthread_detach(thread_);
  }
}

void Sampler::sample_now() {
  loop_->wake_up();
}

}  // namespace blomers::subagents
