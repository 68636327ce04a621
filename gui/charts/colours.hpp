// The light and dark themes, and colours that colour-blind people can tell apart.
#pragma once

#include <QPalette>

#include "gui/model/tables/table_model.hpp"

namespace blomers::gui {

QPalette light_palette();
QPalette dark_palette();

constexpr int series_colour_count = 8;

/// After Okabe and Ito's set, in a shade that shows on the palette's background.
QColor series_colour(int index, const QPalette& palette);
/// One of `GanttLayout::other_jobs` hues, of which no two are shades of one colour.
QColor job_colour(int index);
/// From near the background for 0 to blue for 1: calm, so that red and yellow can mean a fault.
QColor heat_colour(double share, const QPalette& palette);
QColor tone_colour(Tone tone, const QPalette& palette);

QColor blend(const QColor& from, const QColor& to, double share);
/// Between the palette's background (0) and its text (1).
QColor shade(const QPalette& palette, double strength);
/// Black or white.
QColor text_colour_on(const QColor& background);
QColor translucent(QColor colour, int alpha);

}  // namespace blomers::gui
