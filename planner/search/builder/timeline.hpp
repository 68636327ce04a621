// What one node, or the pool, has free over time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "planner/model/problem.hpp"

namespace blomers::planner {

using model::Index;
using model::never;
using model::none;
using model::Time;

/// Times nearer than this are the same, so that a sum of thirds still fills its gap exactly.
inline constexpr Time time_grain = 1e-7;

/// Whole numbers of each resource, in which sums and differences are exact.
using Units = std::span<const double>;

/// A step function, kept as rows of a time and the amounts free from then on, side by side in
/// memory. Neighbouring rows always differ.
class Timeline {
 public:
  /// How far a search for room went.
  struct Scan {
    Time start = 0;         ///< of the room; if that is past the limit, no room starts sooner
    Time longest_gap = 0;   ///< of those that it passed as too short
    std::int64_t rows = 0;  ///< that it read
  };

  /// Nothing is free until the first `offer`.
  explicit Timeline(std::size_t width);

  /// Sets what is free from `from` on. Call it in order of time, before any `hold`.
  void offer(Time from, Units amounts);

  void hold(Units demand, Time start, Time end) { add(demand, -1, start, end); }
  void release(Units demand, Time start, Time end) { add(demand, 1, start, end); }

  /// The first start from `from` on. It gives up once that would be after `limit`.
  Scan earliest(Units demand, Time from, Time duration, Time limit) const;

  /// The last start that ends by `until`. It gives up once that would be before `limit`.
  Scan latest(Units demand, Time until, Time duration, Time limit) const;

  /// Rows count from 0. After the last comes one at `never`.
  Time time_of(std::size_t row) const { return cells_[row * stride_]; }
  Units free_in(std::size_t row) const { return {cells_.data() + row * stride_ + 1, stride_ - 1}; }

 private:
  std::size_t row_at(Time time) const;
  std::size_t split_at(Time time, std::size_t row);
  void merge_with_previous(std::size_t row);
  void add(Units demand, double sign, Time start, Time end);

  std::size_t stride_;
  std::size_t rows_ = 1;       ///< without the closing row
  std::vector<double> cells_;  ///< closed by a row at `never`, so that scans need no bounds check
};

}  // namespace blomers::planner
