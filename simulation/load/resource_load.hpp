// One resource under load, and the pacing that keeps it at its level.
#pragma once

#include <stop_token>

#include "core/clock.hpp"
#include "simulation/load/profile.hpp"

namespace blomers::load {

/// Used by one thread. Whatever it took is given back with it, and by the kernel if the process dies.
class ResourceLoad {
 public:
  enum class Kind {
    flow,  ///< its level is an amount a second: of processor time, or of bytes written or sent
    stock  ///< its level is an amount held
  };

  virtual ~ResourceLoad() = default;
  virtual Kind kind() const = 0;

  /// Works for a few milliseconds at most. A flow consumes up to `amount` and gives what it consumed;
  /// a stock moves towards holding `amount` and gives what it holds.
  virtual double step(double amount) = 0;
};

struct Timeline {
  Profile profile;
  Instant start;
  Seconds duration{0};
};

/// Means over the time that a load ran.
struct Levels {
  double asked = 0;
  double reached = 0;
};

using Sleep = std::function<void(Seconds)>;

/// Keeps `resource` at `level` times the profile until the timeline ends. It counts what was really
/// consumed, so a flow that was delayed catches up on the last half second.
Levels pace(ResourceLoad& resource, double level, const Timeline& timeline, const Clock& clock,
            const Sleep& sleep, const std::stop_token& stop);

}  // namespace blomers::load
