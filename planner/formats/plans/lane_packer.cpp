#include "planner/formats/plans/lane_packer.hpp"

#include <algorithm>
#include <iterator>

namespace blomers::formats {

std::vector<LanePacker::Range> LanePacker::take(double start, double end, std::int64_t count) {
  for (; !held_.empty() && held_.begin()->first <= start + tolerance_; held_.erase(held_.begin()))
    release(held_.begin()->second);
  std::vector<Range> ranges;
  while (count > 0) {
    const auto [low, high] = *free_.begin();
    const std::int64_t taken = std::min(count, high - low);
    free_.erase(free_.begin());
    if (low + taken < high) free_.emplace(low + taken, high);
    held_.emplace(end, ranges.emplace_back(low, low + taken));
    count -= taken;
  }
  return ranges;
}

void LanePacker::release(Range range) {
  if (const auto above = free_.find(range.second); above != free_.end()) {
    range.second = above->second;
    free_.erase(above);
  }
  const auto added = free_.insert(range).first;
  if (added == free_.begin() || std::prev(added)->second != range.first) return;
  std::prev(added)->second = range.second;
  free_.erase(added);
}

}  // namespace blomers::formats
