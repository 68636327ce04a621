#include "planner/formats/plans/ticks.hpp"

#include <array>

namespace blomers::formats {

double axis_step(double span, int parts) {
  constexpr std::array steps{0.001, 0.002, 0.005, 0.01,  0.02,  0.05,   0.1,    0.2,   0.5,
                             1.,    2.,    5.,    10.,   15.,   30.,    60.,    120.,  300.,
                             600.,  900.,  1800., 3600., 7200., 10800., 21600., 43200.};
  for (const double step : steps) {
    if (step * parts >= span) return step;
  }
  double days = 86400;
  for (int turn = 0; days * parts < span; ++turn) days *= turn % 3 == 1 ? 2.5 : 2;
  return days;
}

}  // namespace blomers::formats
