#include "planner/model/chunks.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace blomers::model {
namespace {

std::int64_t divide_up(std::int64_t a, std::int64_t b) {
  return (a + b - 1) / b;
}

/// Tzen and Ni's rule: sizes fall in equal steps from half a worker's part down to `last`.
std::int64_t trapezoid_size(std::int64_t units, std::int64_t workers, std::int64_t last, std::int64_t index) {
  const std::int64_t first = std::max(last, divide_up(units, 2 * workers));
  const std::int64_t steps = divide_up(2 * units, first + last) - 1;
  return steps > 0 ? first - index * ((first - last) / steps) : first;
}

/// The size of the chunk at `index`, with `left` units to go, and how many in a row have it at most.
std::pair<std::int64_t, std::int64_t> next_size(const Division& division, std::int64_t left,
                                                std::int64_t index) {
  const std::int64_t workers = std::max(1, division.workers);
  const std::int64_t least = std::max<std::int64_t>(1, division.chunk);
  const auto falling = [&](std::int64_t size, std::int64_t repeats) {
    return size > least ? std::pair{size, repeats} : std::pair{least, left};
  };
  switch (division.rule) {
    case ChunkRule::fixed:
      return {division.chunk > 0 ? division.chunk : divide_up(division.units, workers), left};
    case ChunkRule::guided:
      return falling(divide_up(left, workers), 1);
    case ChunkRule::trapezoid:
      return falling(trapezoid_size(division.units, workers, least, index), 1);
    case ChunkRule::factoring:
      return falling(divide_up(left, 2 * workers), workers);
    case ChunkRule::self_scheduling:
      break;
  }
  return {least, left};
}

}  // namespace

Chunks::Chunks(const Division& division) : units_(division.units) {
  for (std::int64_t left = units_; left > 0 && count_ <= max_tasks;) {
    const auto [wanted, most] = next_size(division, left, count_);
    const std::int64_t size = std::min(wanted, left);
    const std::int64_t repeats = std::min({most, left / size, std::int64_t{max_tasks} + 1 - count_});
    if (runs_.empty() || runs_.back().size != size) runs_.push_back({count_, units_ - left, size});
    count_ += static_cast<int>(repeats);
    left -= repeats * size;
  }
}

const Chunks::Run& Chunks::run_of(int chunk) const {
  if (chunk < 0 || chunk >= count_) throw std::out_of_range("there is no such chunk");
  return *(std::ranges::upper_bound(runs_, chunk, {}, &Run::first_chunk) - 1);
}

std::int64_t Chunks::first_unit_of(int chunk) const {
  const Run& run = run_of(chunk);
  return run.first_unit + (chunk - run.first_chunk) * run.size;
}

std::vector<std::int64_t> chunk_sizes(const Division& division) {
  const Chunks chunks(division);
  std::vector<std::int64_t> sizes(chunks.count());
  for (int chunk = 0; chunk < chunks.count(); ++chunk) sizes[chunk] = chunks.size_of(chunk);
  return sizes;
}

}  // namespace blomers::model
