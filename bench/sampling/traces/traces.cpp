#include "bench/sampling/traces/traces.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "subagents/polling/adaptive_interval.hpp"

namespace blomers::bench {
namespace {

constexpr double spell_level = 0.8;
constexpr int shortest_spell = 2;  // points

}  // namespace

Trace generate_bursts(const BurstShape& shape, std::uint64_t seed, std::size_t points) {
  Random random(seed);
  Trace trace;
  const auto add = [&](int count, double low, double high) {
    for (; count > 0; --count) trace.push_back(std::clamp(low + (high - low) * random.unit(), 0.0, 1.0));
  };
  while (trace.size() < points) {
    double mean_gap = shape.mean_gap;
    if (shape.clustered) mean_gap *= random.chance(0.85) ? 0.4 : 4.4;
    add(1 + static_cast<int>(-mean_gap * std::log(1 - random.unit())), shape.base - shape.noise,
        shape.base + shape.noise);
    add(1, shape.base, spell_level);
    add(random.between(shape.shortest, shape.longest), spell_level + 0.01, 1);
    add(1, shape.base, spell_level);
  }
  trace.resize(points);
  return trace;
}

Policy adaptive_policy() {
  return [interval = subagents::AdaptiveInterval(subagents::PollingSettings{})](double used) mutable {
    return interval.after({reports::Cpu{.used = used}});
  };
}

Replay replay(const Trace& trace, const Policy& policy, std::size_t first_point) {
  Replay result;
  std::size_t due = first_point;
  int spell_length = 0;
  bool spell_sampled = false;
  for (std::size_t at = 0; at < trace.size(); ++at) {
    const bool sampled = at == due;
    if (sampled) {
      ++result.samples;
      due += std::max(std::lround(policy(trace[at]) / point_spacing), 1L);
    }
    if (trace[at] <= spell_level) continue;
    ++spell_length;
    spell_sampled |= sampled;
    if (at + 1 < trace.size() && trace[at + 1] > spell_level) continue;
    result.spells += spell_length >= shortest_spell ? 1 : 0;
    result.seen += spell_length >= shortest_spell && spell_sampled ? 1 : 0;
    spell_length = 0;
    spell_sampled = false;
  }
  return result;
}

}  // namespace blomers::bench
