// One thread's sockets, timers and signals, over libevent.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "core/file.hpp"
#include "core/units.hpp"
#include "core/worker.hpp"
#include "wire/net/output_gate.hpp"

struct event;
struct event_base;

namespace blomers::wire {

class EventLoop;
using Callback = std::function<void()>;

/// Calls back on a loop's thread for as long as it lives. The callback may destroy it.
class Watch {
 public:
  enum class Kind { timer, readable, writable, signal };

  /// Starts at once, except for a timer. `source` is the descriptor or the signal's number.
  Watch(EventLoop& loop, Kind kind, int source, Callback callback);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

 private:
  friend class Timer;
  std::shared_ptr<Callback> callback_;
  event* event_;
};

/// Runs on the monotonic clock.
class Timer {
 public:
  Timer(EventLoop& loop, Callback callback);

  /// Fires once, in place of whatever was set before.
  void start(Seconds delay);
  void repeat(Seconds period);
  void cancel();
  bool pending() const;

 private:
  Seconds period_{0};
  Watch watch_;
};

/// Everything in wire/ belongs to one loop, must not outlive it, and is used on its thread alone,
/// unless its comment says otherwise.
class EventLoop {
 public:
  EventLoop();

  /// Serves until `stop`.
  void run();
  /// Serves until `done` holds, which is tested after each round of events.
  void run_until(const std::function<bool()>& done);
  /// From any thread.
  void stop();
  /// From any thread: runs `work` on the loop's thread, later.
  void post(Callback work);
  /// From any thread: as `post`, but at once if this is the loop's thread.
  void dispatch(Callback work);

  /// Calls back on each such signal, for the loop's life. Only one loop of a process may do this.
  void on_signal(int number, Callback callback);
  /// Makes SIGINT and SIGTERM stop the loop.
  void stop_on_signals();

  event_base* base() const { return base_.get(); }
  /// Where host names are looked up, since that blocks.
  Worker& name_lookups() { return name_lookups_; }
  /// What every stream on this loop writes passes through it.
  OutputGate& output_gate() { return output_gate_; }

 private:
  void run_posted();

  std::unique_ptr<event_base, void (*)(event_base*)> base_;
  OutputGate output_gate_;
  std::atomic<std::thread::id> thread_;
  bool stopped_ = false;
  FileDescriptor wake_up_;
  std::mutex mutex_;
  std::vector<Callback> posted_;
  std::vector<std::unique_ptr<Watch>> watches_;
  Worker name_lookups_{4, 100'000};
};

}  // namespace blomers::wire
