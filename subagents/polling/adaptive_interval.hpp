// Chooses the time until a resource's next sample, from how the resource has behaved.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "reports/report.hpp"
#include "subagents/polling/polling_settings.hpp"

namespace blomers::subagents {

/// The interval grows by one step while the resource is steady, and returns to the shortest when it changes.
/// - A change counts only if it exceeds the resource's noise, an exponential moving average.
/// - A resource that works in bursts is sampled more often between them.
/// - A token bucket limits samples to just under a quarter of what the shortest step would take.
class AdaptiveInterval {
 public:
  /// Uses the steps and the sensitivity; the caller handles a fixed period.
  explicit AdaptiveInterval(PollingSettings polling);

  /// Takes a sample, and gives the time until the next.
  Seconds after(const reports::Reading& reading);

  /// Makes the next answer the shortest step.
  void hurry() { hurried_ = true; }

 private:
  enum class Move { none, fall, rise, jump };

  /// One of the shares that describe the resource.
  struct Signal {
    std::optional<double> level;
    double noise = 0;  ///< the usual change between samples

    Move follow(double now, double sensitivity);
  };

  void note_burst();
  bool expects_burst() const;
  std::size_t next_step(bool moved, bool climbing) const;

  std::vector<Seconds> steps_;
  double sensitivity_;
  Seconds token_period_;             ///< the time in which the bucket gains one token
  std::size_t between_bursts_step_;  ///< the longest that does not exceed `token_period_`

  std::array<Signal, 3> signals_;
  std::optional<reports::Status> status_;
  std::size_t step_ = 0;
  bool hurried_ = false;
  double tokens_;  ///< a sample costs one
  int bursts_ = 0;
  bool raised_ = false;  ///< nothing has fallen since the last jump
  Seconds since_burst_{};
  Seconds usual_gap_{};
};

}  // namespace blomers::subagents
