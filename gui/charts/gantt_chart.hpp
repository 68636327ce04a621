// Draws a plan as labelled blocks over time, with the present, deadlines, precedence and a key to the
// colours.
#pragma once

#include <QScrollBar>

#include "gui/charts/chart.hpp"
#include "gui/model/gantt_layout.hpp"

namespace blomers::gui {

class GanttChart : public TimedChart {
  Q_OBJECT

 public:
  using Block = GanttLayout::Block;

  explicit GanttChart(Timeline& timeline);

  /// The chosen tasks stay chosen if the new plan has any of them. `plan` and `past` may be null. If there
  /// are `highlighted` jobs, all others fade.
  void set_plan(SharedPlan plan, SharedPast past, Grouping grouping, const QStringList& highlighted);
  void set_now(double now);
  /// Marks the time before which no plan can end.
  void show_bound(bool shown);
  void choose(const Block* block);

  /// Null without a plan.
  const GanttLayout* blocks() const { return layout_.get(); }
  const Block* chosen_block() const { return chosen_; }
  const Block* block_under(QPointF point) const;
  const GanttLayout::Row* row_under(QPointF point) const;
  QRectF area_of(const Block& block, const GanttLayout::Step& step) const;

  QSize minimumSizeHint() const override { return {line() * 20, line() * 9}; }

 Q_SIGNALS:
  /// The user chose a block, or none.
  void chosen();
  /// By a double click or the Return key.
  void activated();

 protected:
  QString csv() const override;
  QString tooltip_at(QPoint point) const override;
  QRectF plot_area() const override;
  void click(QPointF point) override;
  void draw(QPainter& painter) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct KeyEntry {
    QRect area;  ///< from the key's top left corner
    QString label;
    int series = 0;
  };
  /// A step of a block, in pixels.
  struct Piece {
    QRect area;
    bool starts_task = false;
  };

  const Block* successor_of_chosen(const GanttLayout& next) const;
  void lay_out_key();
  void fit_rows();
  /// Unless one of their rows is in sight.
  void scroll_to_highlighted();
  void reveal(const Block& block);
  QColor colour_of(int series) const;

  // In gantt_drawing.cpp.
  void draw_time_axis(QPainter& painter) const;
  void draw_row(QPainter& painter, const GanttLayout::Row& row) const;
  std::vector<Piece> pieces_of(const Block& block) const;
  QColor fill_of(const Block& block) const;
  void draw_block(QPainter& painter, const Block& block, const std::vector<Piece>& pieces) const;
  QRect room_for_label(const std::vector<Piece>& pieces, int wanted) const;
  void draw_label(QPainter& painter, const Block& block, const std::vector<Piece>& pieces) const;
  void draw_outline(QPainter& painter, const Block& block) const;
  void draw_arrows(QPainter& painter) const;
  void draw_time_markers(QPainter& painter) const;
  void draw_key(QPainter& painter) const;

  std::unique_ptr<GanttLayout> layout_;
  QHash<QString, int> colours_;
  QStringList highlighted_;
  std::vector<KeyEntry> key_;
  const Block* chosen_ = nullptr;
  double now_ = 0;
  bool shows_bound_ = false;
  int label_width_ = 0;
  QScrollBar* scroll_ = new QScrollBar(Qt::Vertical, this);
};

}  // namespace blomers::gui
