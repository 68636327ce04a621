#include "planner/search/reorder/profile.hpp"

namespace blomers::planner {

Packed pack_amounts(Units amounts, Units peak, std::size_t first) {
  Packed word = 0;
  for (std::size_t r = first; r < std::min(first + amounts_per_word, amounts.size()); ++r) {
    const double part = peak[r] > 0 && peak[r] != model::unlimited ? amounts[r] / peak[r] : 0;
    word = word << 16 | static_cast<Packed>(std::clamp(part, 0.0, 1.0) * 0x7fff);
  }
  return word;
}

Profile::Profile(const Timeline& timeline, Units peak, std::size_t first, Time horizon, bool mirrored) {
  for (std::size_t row = 0; timeline.time_of(row) < horizon; ++row) {
    const Time time = mirrored ? std::max(horizon - timeline.time_of(row + 1), 0.0) : timeline.time_of(row);
    vacant_.push_back({time, pack_amounts(timeline.free_in(row), peak, first)});
  }
  if (mirrored) std::ranges::reverse(vacant_);
  vacant_.push_back({horizon, pack_amounts(peak, peak, first)});
  vacant_.push_back({never, 0});
  const auto repeats = std::ranges::unique(vacant_.begin(), vacant_.end() - 1, {}, &Row::free);
  vacant_.erase(repeats.begin(), repeats.end());
}

}  // namespace blomers::planner
