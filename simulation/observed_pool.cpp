#include "simulation/observed_pool.hpp"

#include <cmath>

#include "scheduler/prediction/capacity/levels.hpp"

namespace blomers::simulation {

model::Node ObservedPool::node(std::size_t machine, Seconds now, LoadView load_view) {
  const Machine& entry = scenario_.machines[machine];
  model::Node node = entry.node;
  if (load_view == LoadView::blind || (entry.outside.empty() && scenario_.ceiling >= 1)) return node;
  const std::size_t sample = scenario_.sample_at(now);
  prediction::CurrentLoad present{scenario_.origin + now,
                                  sample == 0 ? 0 : entry.outside_at(sample - 1) * node.total.cores};
  if (load_view == LoadView::wary && present.busy_cores > 0)
    present.busy_cores += prediction::headroom * node.total.cores;
  const prediction::CapacityForecast unknown;
  const bool uses_forecast = load_view == LoadView::forecast && !entry.outside.empty();
  prediction::apply_forecast(node, uses_forecast ? forecast_at(machine, now) : unknown, present,
                             scenario_.ceiling);
  return node;
}

const prediction::CapacityForecast& ObservedPool::forecast_at(std::size_t machine, Seconds now) {
  constexpr std::size_t most_kept = 30'000;
  if (forecasts_.size() > most_kept) forecasts_.clear();
  const std::size_t known = scenario_.sample_at(std::floor(now / forecast_period) * forecast_period);
  const auto [found, added] = forecasts_.try_emplace({known, machine});
  if (!added) return found->second;

  const Machine& entry = scenario_.machines[machine];
  const prediction::ForecastOptions stance;
  const auto stamp = [&](std::size_t sample) { return scenario_.origin + scenario_.sample_time(sample); };
  forecast::Forecaster forecaster(stance.period, {0, 1});
  for (std::size_t sample = known - std::min(known, forecast::Forecaster::max_slots); sample < known;
       ++sample)
    forecaster.add(stamp(sample), stamp(sample + 1), entry.outside_at(sample));
  found->second.cores = prediction::core_levels(forecaster, stamp(known), stance.caution,
                                                entry.node.total.cores, scenario_.ceiling);
  return found->second;
}

}  // namespace blomers::simulation
