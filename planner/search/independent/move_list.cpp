#include "planner/search/independent/move_list.hpp"

#include <algorithm>
#include <limits>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace blomers::planner::independent {
namespace {

constexpr float infinite_cost = std::numeric_limits<float>::infinity();

}  // namespace

void MoveList::clear() {
  batches_.clear();
  size_ = 0;
}

void MoveList::put(Index position, const Move& move) {
  Batch& batch = batches_[position / lanes];
  const Index lane = position % lanes;
  batch.task[lane] = move.task;
  batch.choice[lane] = move.choice;
  batch.machine[lane] = move.machine;
  batch.time_here[lane] = move.time_here;
  batch.time_there[lane] = move.time_there;
  batch.cost_change[lane] = move.cost_change;
}

void MoveList::add(const Move& move) {
  if (size_ % lanes == 0) batches_.emplace_back().cost_change.fill(infinite_cost);
  put(size_++, move);
}

void MoveList::remove_task(Index task) {
  for (Index position = size_; position-- > 0;) {
    if ((*this)[position].task != task) continue;
    put(position, (*this)[--size_]);
    batches_.back().cost_change[size_ % lanes] = infinite_cost;
    if (size_ % lanes == 0) batches_.pop_back();
  }
}

MoveList::Cheapest MoveList::cheapest(float excess, float rate, const Penalties& penalties) const {
  Cheapest best{infinite_cost, 0};
  for (Index position = 0; position < size_; ++position) {
    const Move move = (*this)[position];
    const float over_there = std::max(move.time_there + std::min(penalties.excess[move.machine], 0.0F), 0.0F);
    const float over_here = std::max(excess - move.time_here, 0.0F);
    const float cost = move.cost_change + penalties.rate[move.machine] * over_there + rate * over_here;
    if (cost < best.cost) best = {cost, position};
  }
  return best;
}

#ifdef __x86_64__

namespace {

/// The least value, in every lane.
[[gnu::target("avx2")]] __m256 least_lane(__m256 values) {
  values = _mm256_min_ps(values, _mm256_permute2f128_ps(values, values, 1));
  values = _mm256_min_ps(values, _mm256_permute_ps(values, 0b01'00'11'10));
  return _mm256_min_ps(values, _mm256_permute_ps(values, 0b10'11'00'01));
}

}  // namespace

bool has_vector_instructions() {
  return __builtin_cpu_supports("avx2") != 0;
}

[[gnu::target("avx2")]] MoveList::Cheapest MoveList::cheapest_by_vectors(float excess, float rate,
                                                                         const Penalties& penalties) const {
  const __m256 zero = _mm256_setzero_ps();
  __m256 least = _mm256_set1_ps(infinite_cost);
  __m256 positions = _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7);
  __m256 where = zero;
  for (const Batch& batch : batches_) {
    const __m256i machine = _mm256_load_si256(reinterpret_cast<const __m256i*>(batch.machine.data()));
    const __m256 room =
        _mm256_min_ps(_mm256_i32gather_ps(penalties.excess.data(), machine, sizeof(float)), zero);
    const __m256 over_there = _mm256_max_ps(_mm256_load_ps(batch.time_there.data()) + room, zero);
    const __m256 over_here = _mm256_max_ps(excess - _mm256_load_ps(batch.time_here.data()), zero);
    const __m256 rate_there = _mm256_i32gather_ps(penalties.rate.data(), machine, sizeof(float));
    const __m256 cost = _mm256_load_ps(batch.cost_change.data()) + rate_there * over_there + rate * over_here;
    where = _mm256_blendv_ps(where, positions, _mm256_cmp_ps(cost, least, _CMP_LT_OQ));
    least = _mm256_min_ps(least, cost);
    positions += static_cast<float>(lanes);
  }
  const __m256 cost = least_lane(least);
  where = least_lane(_mm256_blendv_ps(positions, where, _mm256_cmp_ps(least, cost, _CMP_EQ_OQ)));
  return {cost[0], static_cast<Index>(where[0])};
}

#else

bool has_vector_instructions() {
  return false;
}

MoveList::Cheapest MoveList::cheapest_by_vectors(float excess, float rate, const Penalties& penalties) const {
  return cheapest(excess, rate, penalties);
}

#endif

}  // namespace blomers::planner::independent
