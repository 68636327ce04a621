// A discrete-event executor: one thread, and time that jumps from each event to the next.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "wire/net/executor.hpp"

namespace blomers::test {

class VirtualExecutor final : public wire::Executor {
 public:
  using Callback = std::function<void()>;

  /// How long work waits for its worker.
  Seconds worker_delay{0.001};

  Timestamp utc() const override { return utc_at_start_ + now_.time_since_epoch(); }
  /// A worker's own time passes as it reads the clock, so that a search with a time limit ends.
  Instant monotonic() const override { return worker_time_ ? *worker_time_ += Seconds{0.01} : now_; }

  std::unique_ptr<Timer> make_timer(Callback callback) override {
    return std::make_unique<VirtualTimer>(*this, std::move(callback));
  }

  /// Its queue has no limit.
  Submit make_worker(std::size_t /*max_waiting*/) override {
    return [this](Worker::Work work) {
      add(now_ + worker_delay, [this, work = std::move(work)] {
        worker_time_ = now_;
        work({});
        worker_time_.reset();
      });
      return true;
    };
  }

  void post(Callback callback) override { add(worker_time_.value_or(now_), std::move(callback)); }

  /// Runs events until `done` holds, or `limit` has passed. Says whether it holds.
  bool run_until(const std::function<bool()>& done, Seconds limit = Seconds{600}) {
    const Instant end = now_ + limit;
    while (!done()) {
      if (events_.empty() || events_.begin()->first.first > end) {
        now_ = end;
        return false;
      }
      const auto event = events_.extract(events_.begin());
      now_ = event.key().first;
      event.mapped()();
    }
    return true;
  }

  void run_for(Seconds span) {
    run_until([] { return false; }, span);
  }

  /// Moves UTC alone, as an administrator or a suspend does.
  void step_utc(Seconds span) { utc_at_start_ += span; }
  /// Forgets all that is due, as a crash does.
  void clear() { events_.clear(); }

 private:
  /// Events that are due together run in the order in which they were added.
  using Key = std::pair<Instant, std::uint64_t>;

  class VirtualTimer final : public Timer {
   public:
    VirtualTimer(VirtualExecutor& owner, Callback callback) : owner_(owner), callback_(std::move(callback)) {}
    ~VirtualTimer() override { cancel(); }

    /// A wait is at least a microsecond, since UTC as a double cannot tell shorter ones apart.
    void start(Seconds delay) override {
      cancel();
      key_ = owner_.add(owner_.now_ + (delay > Seconds{0} ? std::max(delay, Seconds{1e-6}) : Seconds{0}),
                        callback_);
    }
    void cancel() override { owner_.events_.erase(key_); }
    bool pending() const override { return owner_.events_.contains(key_); }

   private:
    VirtualExecutor& owner_;
    Callback callback_;
    Key key_;
  };

  Key add(Instant when, Callback callback) {
    return events_.emplace(Key{when, ++added_}, std::move(callback)).first->first;
  }

  Timestamp utc_at_start_ = from_unix_seconds(1'800'000'000);
  Instant now_;
  mutable std::optional<Instant> worker_time_;
  std::uint64_t added_ = 0;
  std::map<Key, Callback> events_;
};

}  // namespace blomers::test
