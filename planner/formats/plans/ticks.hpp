// The spacing of the ticks on a time axis, for every chart: in a terminal, in SVG and in the GUI.
#pragma once

namespace blomers::formats {

/// The smallest round number of seconds that cuts `span` into at most `parts`: from a millisecond,
/// through what divides a minute, an hour and a day, to 1, 2, 5, 10... days.
double axis_step(double span, int parts);

}  // namespace blomers::formats
