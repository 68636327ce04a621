// A block: successive periods of one tier of one subagent, packed into a few bytes each.
#pragma once

#include <string>
#include <vector>

#include "db/history/cells.hpp"
#include "db/history/tier.hpp"
#include "reports/series.hpp"

namespace blomers::history {

struct Block {
  std::int64_t id = 0;
  std::string node;  ///< its ID
  reports::Resource resource = reports::Resource::cpu;
  std::size_t tier = 0;
  reports::Columns columns;
  Timestamp first;
  Timestamp last;
  std::string bytes;
};

/// The samples that fell in one step of a tier; in the raw tier, one sample.
struct Period {
  Timestamp last;  ///< the time of its last sample
  std::int64_t count = 0;
  Seconds weight{};
  std::vector<Aggregate> aggregates;  ///< one for each column

  void add(const reports::Row& row);
  /// Merges a later period of the same columns.
  void add(const Period& later);
  void clear();
};

/// Values are rounded to their unit's resolution: 0.0001 of a share, 1 KiB, four digits of a rate, nine of a
/// number.
class BlockWriter {
 public:
  /// A block that is not empty must be reopened before anything is appended.
  explicit BlockWriter(Block block) : block_(std::move(block)) {}

  /// Takes the last period out of the block, since more may be added to it.
  Period reopen();
  void append(const Period& period);
  /// Small enough to rewrite at each save, and large enough that its first row matters little.
  bool is_full() const;
  const Block& block() const { return block_; }

 private:
  Block block_;
  std::vector<Cell> previous_;
  Cell milliseconds_ = 0;
};

class BlockReader {
 public:
  /// `bytes` must outlive it.
  BlockReader(std::string_view bytes, std::size_t tier, std::size_t columns);

  /// Moves to the next period; false after the last, or where the bytes are damaged.
  bool next();
  Timestamp time() const { return from_unix_seconds(milliseconds_ / 1000); }
  /// Its count is zero if the column was not measured in this period.
  Aggregate aggregate(std::size_t column, reports::Unit unit) const;
  Period period(std::span<const reports::Series> columns) const;

 private:
  friend class BlockWriter;

  std::string_view bytes_;
  bool raw_;
  std::size_t columns_;
  std::vector<Cell> row_;
  double milliseconds_ = 0;
};

}  // namespace blomers::history
