// A chart's axes and grid, laid out and drawn by Qt Charts.
#pragma once

#include <QWidget>
#include <memory>

#include "gui/model/ticks.hpp"

namespace blomers::gui {

class Axes {
 public:
  Axes();
  ~Axes();

  /// Draws over all of `widget`, around `area`. The value axis runs from its first tick to its last.
  void draw(QPainter& painter, const QWidget& widget, const QRectF& area, Span span,
            const std::vector<Tick>& times, const std::vector<Tick>& values);

 private:
  struct Scene;
  std::unique_ptr<Scene> scene_;
};

}  // namespace blomers::gui
