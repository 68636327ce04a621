// Ticks at round values of an axis, with their labels.
#pragma once

#include <vector>

#include "gui/model/format.hpp"
#include "gui/model/timeline.hpp"

namespace blomers::gui {

struct Tick {
  double value = 0;
  QString label;
};

/// From at or below `values.from` to at or above `values.to`, in about `steps` steps that are round
/// in the unit: powers of two for bytes, minutes and hours for durations.
std::vector<Tick> value_ticks(Span values, Unit unit, int steps);

/// At most about `most` round local times within `span`. Midnight is labelled with its date.
std::vector<Tick> time_ticks(Span span, int most);

}  // namespace blomers::gui
