// What is free of up to four resources over time: a coarser and much faster kind of `Timeline`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "planner/search/builder/timeline.hpp"

namespace blomers::planner {

/// Four amounts of 15 bits in one word, so that one subtraction compares them all.
using Packed = std::uint64_t;
inline constexpr std::size_t amounts_per_word = 4;
inline constexpr Packed packed_full = 0x7fff'7fff'7fff'7fff;

/// Packs the amounts from position `first` on, each as a part of its `peak`, rounded down.
Packed pack_amounts(Units amounts, Units peak, std::size_t first);

class Profile {
 public:
  /// The resources from position `first` on. From `horizon` on all is free, so that every task finds room.
  /// If `mirrored`, time runs backwards from `horizon`.
  Profile(const Timeline& timeline, Units peak, std::size_t first, Time horizon, bool mirrored);

  /// Forgets all that is held.
  void clear() { rows_ = vacant_; }

  /// The first start from `from` on. The duration must be longer than `time_grain`.
  Time earliest(Packed demand, Time from, Time duration) {
    const Row* row = rows_.data();
    for (std::size_t count = rows_.size() - 1; count > 1; count -= count / 2)
      row = row[count / 2].time <= from + time_grain ? row + count / 2 : row;
    // Without a branch on whether the task fits, which a processor could not predict.
    const Row* first = row;
    do {
      const bool fits = (((row->free | ~packed_full) - demand) | packed_full) == ~Packed{0};
      ++row;
      first = fits ? first : row;
    } while (std::max(from, first->time) + duration > row->time + time_grain);
    found_ = first - rows_.data();
    return std::max(from, first->time);
  }

  /// Takes the room that the last call of `earliest` found.
  void hold(Packed demand, Time start, Time end) {
    if (rows_[found_].time < start - time_grain) split(found_++, start);
    std::ptrdiff_t row = found_;
    for (; rows_[row + 1].time < end - time_grain; ++row) rows_[row].free -= demand;
    if (rows_[row + 1].time > end + time_grain) split(row, end);
    rows_[row].free -= demand;
  }

 private:
  struct Row {
    Time time;
    Packed free;
  };

  void split(std::ptrdiff_t row, Time time) {
    rows_.insert(rows_.begin() + row + 1, Row{time, rows_[row].free});
  }

  std::vector<Row> vacant_;
  std::vector<Row> rows_;  ///< closed by a row at `never`
  std::ptrdiff_t found_ = 0;
};

}  // namespace blomers::planner
