// What all charts share: tooltips and export, and for those over time, zooming and panning.
#pragma once

#include <QMenu>
#include <QWidget>

#include "gui/model/timeline.hpp"

namespace blomers::gui {

class Chart : public QWidget {
  Q_OBJECT

 public:
  explicit Chart(const QString& name);

  /// Writes PNG, SVG or CSV, by the name's suffix, atomically. Throws an Error with the cause.
  void export_to(const QString& file);
  /// Asks for a file name, and exports to it.
  void ask_to_export();

 Q_SIGNALS:
  /// Entries for what lies at `point` may be added to `menu` before it opens.
  void menu_wanted(QMenu* menu, QPoint point);

 protected:
  /// Draws on the cleared background.
  virtual void draw(QPainter& painter) = 0;
  virtual QString csv() const = 0;
  /// Plain text; empty where there is nothing.
  virtual QString tooltip_at(QPoint point) const = 0;

  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

  /// The height of a line of text.
  int line() const { return fontMetrics().height(); }
  /// One line of plain text, cut to fit.
  static void write(QPainter& painter, const QRectF& area, const QString& text, const QColor& colour,
                    Qt::Alignment alignment = Qt::AlignLeft);

 private:
  QByteArray picture(bool vector);

  bool exporting_ = false;
};

/// The wheel zooms, a drag pans, and Shift with an arrow key pans too.
class TimedChart : public Chart {
  Q_OBJECT

 public:
  TimedChart(const QString& name, Timeline& timeline);

  void zoom(double factor);
  double x_of(double time) const;

 protected:
  /// Where time is drawn.
  virtual QRectF plot_area() const = 0;
  virtual void click(QPointF /*point*/) {}

  Timeline& timeline() const { return timeline_; }
  double time_at(double x) const;
  /// How many labels of time fit side by side.
  int room_for_times() const;

  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  Timeline& timeline_;
  double grabbed_x_ = 0;
  bool dragging_ = false;
};

}  // namespace blomers::gui
