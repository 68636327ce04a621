#include "scheduler/prediction/capacity/capacity_forecast.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::prediction {
namespace {

Timestamp round_down(Timestamp time, Seconds period) {
  return Timestamp{std::floor(time.time_since_epoch() / period) * period};
}

/// Null past the last.
const Level* level_after(const std::vector<Level>& levels, Timestamp time) {
  const auto found = std::ranges::upper_bound(levels, time, {}, &Level::until);
  return found == levels.end() ? nullptr : &*found;
}

}  // namespace

std::vector<Level> forecast_levels(const forecast::Forecaster& outside, Timestamp now,
                                   const ForecastOptions& options) {
  const Seconds period = std::max(options.period, outside.step());
  const int count = static_cast<int>(options.reach / period) + 1;
  std::vector<Level> levels;
  int merged = 0;
  for (const forecast::Forecast& each : outside.profile(round_down(now, period), period, count)) {
    const double busy = each.mean + options.caution * (each.high - each.mean);
    if (levels.empty() || std::abs(busy - levels.back().busy) > options.grain) {
      levels.emplace_back();
      merged = 0;
    }
    levels.back() = {each.to, levels.back().busy + (busy - levels.back().busy) / ++merged};
  }
  return levels;
}

int free_cores(int cores, double busy, double ceiling) {
  // A ceiling is a promise to the machine's owner; without one, half a core is worth using.
  const double free = ceiling < 1 ? std::max(1.0, ceiling * cores) - busy + 1e-6 : cores - busy + 0.499;
  return static_cast<int>(std::clamp<double>(std::floor(free), 0, cores));
}

void apply_forecast(model::Node& node, const CapacityForecast& forecast, const CurrentLoad& current,
                    double ceiling) {
  const auto taken = [&](double busy) {
    return node.total.cores - free_cores(node.total.cores, busy, ceiling);
  };
  model::Sizes& least = node.used_by_others;
  // Under a ceiling, a quiet moment in a busy hour is no reason to fill the node.
  const Level* const usual = ceiling < 1 ? level_after(forecast.cores, current.time) : nullptr;
  least.cores = taken(std::max(current.busy_cores, usual ? usual->busy : 0));
  const model::Sizes now = least;
  node.forecast = {{round_down(current.time, current.lasts) + 2 * current.lasts, now}};
  for (;;) {
    const Level* const cores = level_after(forecast.cores, node.forecast.back().until);
    const Level* const memory = level_after(forecast.memory, node.forecast.back().until);
    if (cores == nullptr && memory == nullptr) break;
    const model::OutsideUse next{
        std::min(cores ? cores->until : Timestamp::max(), memory ? memory->until : Timestamp::max()),
        {cores ? taken(cores->busy) : now.cores, memory ? Bytes{std::llround(memory->busy)} : now.memory,
         now.disk}};
    least.cores = std::min(least.cores, next.used.cores);
    least.memory = std::min(least.memory, next.used.memory);
    if (next.used == node.forecast.back().used) node.forecast.pop_back();
    node.forecast.push_back(next);
  }
  if (node.forecast.back().used == least) node.forecast.pop_back();
}

}  // namespace blomers::prediction
