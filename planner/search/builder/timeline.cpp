#include "planner/search/builder/timeline.hpp"

#include <algorithm>

namespace blomers::planner {
namespace {

/// Without a branch for each resource, which a processor could not predict.
bool covers(const double* row, Units demand) {
  bool enough = true;
  if (demand.size() == 2) {
    enough &= row[1] >= demand[0];
    enough &= row[2] >= demand[1];
    return enough;
  }
  for (std::size_t r = 0; r < demand.size(); ++r) enough &= row[r + 1] >= demand[r];
  return enough;
}

}  // namespace

Timeline::Timeline(std::size_t width) : stride_(width + 1), cells_(2 * stride_) {
  cells_[stride_] = never;
}

void Timeline::offer(Time from, Units amounts) {
  const std::size_t row = split_at(from, rows_ - 1);
  std::ranges::copy(amounts, cells_.begin() + row * stride_ + 1);
  merge_with_previous(row);
}

Timeline::Scan Timeline::earliest(Units demand, Time from, Time duration, Time limit) const {
  Scan scan{.start = from};
  for (const double* row = &cells_[row_at(from) * stride_];; row += stride_) {
    ++scan.rows;
    const Time next = row[stride_];
    if (covers(row, demand)) {
      if (scan.start + duration <= next + time_grain) return scan;
      continue;
    }
    scan.longest_gap = std::max(scan.longest_gap, row[0] - scan.start);
    scan.start = next;
    if (next > limit || next == never) return scan;
  }
}

Timeline::Scan Timeline::latest(Units demand, Time until, Time duration, Time limit) const {
  Scan scan{.start = until - duration};
  for (const double* row = &cells_[row_at(until - 2 * time_grain) * stride_];; row -= stride_) {
    ++scan.rows;
    if (!covers(row, demand)) scan.start = row[0] - duration;
    if (scan.start < limit || row[0] <= scan.start + time_grain || row == cells_.data()) return scan;
  }
}

std::size_t Timeline::row_at(Time time) const {
  std::size_t row = 0;
  for (std::size_t count = rows_; count > 1;) {
    const std::size_t half = count / 2;
    row = cells_[(row + half) * stride_] <= time + time_grain ? row + half : row;
    count -= half;
  }
  return row;
}

/// Gives the row that starts at `time`, which lies within `row`.
std::size_t Timeline::split_at(Time time, std::size_t row) {
  if (cells_[row * stride_] >= time - time_grain) return row;
  cells_.resize(cells_.size() + stride_);
  std::copy_backward(cells_.begin() + row * stride_, cells_.end() - stride_, cells_.end());
  ++rows_;
  cells_[(row + 1) * stride_] = time;
  return row + 1;
}

void Timeline::merge_with_previous(std::size_t row) {
  if (row == 0) return;
  const auto first = cells_.begin() + row * stride_;
  if (!std::equal(first + 1, first + stride_, first + 1 - stride_)) return;
  cells_.erase(first, first + stride_);
  --rows_;
}

void Timeline::add(Units demand, double sign, Time start, Time end) {
  start = std::max(start, 0.0);
  if (end - start <= 2 * time_grain) return;
  const std::size_t first = split_at(start, row_at(start));
  std::size_t last = first;
  while (cells_[(last + 1) * stride_] <= end + time_grain) ++last;
  last = split_at(end, last);
  for (std::size_t row = first; row < last; ++row) {
    for (std::size_t r = 0; r < demand.size(); ++r) cells_[row * stride_ + 1 + r] += sign * demand[r];
  }
  if (last > first) merge_with_previous(last);
  merge_with_previous(first);
}

}  // namespace blomers::planner
