// The end of the log of changes: the bytes that the standby has yet to receive.
#pragma once

#include <cstdint>
#include <deque>
#include <string>

namespace blomers::standby {

/// Counts the log's bytes.
using Position = std::uint64_t;

class Backlog {
 public:
  explicit Backlog(Position start = 0) : begin_(start), end_(start) {}

  Position begin() const { return begin_; }
  Position end() const { return end_; }
  std::uint64_t size() const { return end_ - begin_; }

  void append(std::string bytes);
  /// Its first bytes, at most `most` of them.
  std::string front(std::size_t most) const;
  /// `position` must lie from `begin` to `end`.
  void drop_before(Position position);

 private:
  std::deque<std::string> pieces_;
  std::size_t dropped_ = 0;  ///< of the first piece
  Position begin_;
  Position end_;
};

}  // namespace blomers::standby
