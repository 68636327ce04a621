#include "simulation/interval.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/random.hpp"

namespace blomers::simulation {
namespace {

double quotient(double above, double below) {
  return above == below ? 1 : above / below;
}

}  // namespace

Interval ratio_of_sums(std::span<const double> above, std::span<const double> below) {
  constexpr std::size_t resamples = 2000;
  Random random(1);
  std::vector<double> ratios(resamples);
  for (double& ratio : ratios) {
    double sum_above = 0;
    double sum_below = 0;
    for (std::size_t draw = 0; draw < above.size(); ++draw) {
      const std::size_t pair = random.below(above.size());
      sum_above += above[pair];
      sum_below += below[pair];
    }
    ratio = quotient(sum_above, sum_below);
  }
  std::ranges::sort(ratios);
  return {quotient(std::accumulate(above.begin(), above.end(), 0.0),
                   std::accumulate(below.begin(), below.end(), 0.0)),
          ratios[resamples / 40], ratios[resamples - 1 - resamples / 40]};
}

}  // namespace blomers::simulation
