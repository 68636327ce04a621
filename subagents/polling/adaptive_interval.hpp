// Chooses the time until a resource's next sample, from how the resource has behaved.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "reports/report.hpp"
#include "subagents/polling/pace.hpp"

namespace blomers::subagents {

/// A ladder of intervals: one step up while the resource is steady, and to the bottom when it moves.
/// Three things refine that. A move must stand out from the resource's own noise. A resource that works
/// in bursts is watched between them. And samples are paid for from a budget, just under a quarter of what
/// the shortest step would take.
class AdaptiveInterval {
 public:
  /// Uses the steps and the sensitivity; a fixed period is the caller's affair.
  explicit AdaptiveInterval(Pace pace);

  /// Takes a sample, and gives the time until the next.
  Seconds after(const reports::Reading& reading);

  /// Makes the next answer the shortest step.
  void hurry() { hurried_ = true; }

 private:
  enum class Move { none, fall, rise, leap };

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
  Seconds sample_price_;       ///< the time that earns one sample
  std::size_t watchful_step_;  ///< the longest that is within the price

  std::array<Signal, 3> signals_;
  std::optional<reports::Status> status_;
  std::size_t step_ = 0;
  bool hurried_ = false;
  double savings_;  ///< in samples
  int bursts_ = 0;
  bool raised_ = false;  ///< nothing has fallen since the last leap
  Seconds since_burst_{};
  Seconds usual_gap_{};
};

}  // namespace blomers::subagents
