#include "gui/charts/qt_charts.hpp"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLineSeries>
#include <QValueAxis>

#include "gui/charts/colours.hpp"

namespace blomers::gui {
namespace {

void add_bare_chart(QGraphicsScene& scene, QChart& chart) {
  scene.setItemIndexMethod(QGraphicsScene::NoIndex);
  scene.addItem(&chart);
  chart.legend()->hide();
  chart.setBackgroundVisible(false);
  chart.setMargins({});
  chart.layout()->setContentsMargins(0, 0, 0, 0);
}

/// The axis runs from 0 to 1, since Qt Charts treats Unix times that are seconds apart as equal.
void set_ticks(QCategoryAxis& axis, Span range, const std::vector<Tick>& ticks) {
  for (const QString& label : axis.categoriesLabels()) axis.remove(label);
  axis.setStartValue(-1);
  // A label is markup, and is dropped if it equals another, as "12:00" on two days does.
  for (int index = 0; const Tick& tick : ticks)
    axis.append(tick.label + QString("<!--%1-->").arg(index++), (tick.value - range.from) / range.length());
}

}  // namespace

struct Axes::Scene {
  QGraphicsScene scene;
  QChart* chart = new QChart;
  QCategoryAxis* time = new QCategoryAxis;
  QCategoryAxis* value = new QCategoryAxis;
  std::optional<std::pair<Span, std::size_t>> time_shown;
  QStringList values_shown;
};

Axes::Axes() : scene_(std::make_unique<Scene>()) {
  QChart& chart = *scene_->chart;
  add_bare_chart(scene_->scene, chart);
  chart.addAxis(scene_->time, Qt::AlignBottom);
  chart.addAxis(scene_->value, Qt::AlignLeft);
  for (QCategoryAxis* axis : {scene_->time, scene_->value}) {
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setTruncateLabels(false);
    axis->setRange(0, 1);
  }
}

Axes::~Axes() = default;

void Axes::draw(QPainter& painter, const QWidget& widget, const QRectF& area, Span span,
                const std::vector<Tick>& times, const std::vector<Tick>& values) {
  for (QCategoryAxis* axis : {scene_->time, scene_->value}) {
    axis->setLabelsFont(widget.font());
    axis->setLabelsColor(shade(widget.palette(), 0.7));
    axis->setGridLineColor(shade(widget.palette(), 0.1));
    axis->setLinePenColor(shade(widget.palette(), 0.3));
  }
  QStringList labels;
  for (const Tick& tick : values) labels << tick.label;
  if (std::exchange(scene_->values_shown, labels) != labels)
    set_ticks(*scene_->value, {values.front().value, values.back().value}, values);
  if (const std::pair shown(span, times.size()); std::exchange(scene_->time_shown, shown) != shown)
    set_ticks(*scene_->time, span, times);
  // QChart::setPlotArea leaves the axes where they were, so the chart is moved until its plot is in place.
  QChart& chart = *scene_->chart;
  if (chart.plotArea().isEmpty()) chart.setGeometry(widget.rect());
  chart.layout()->activate();
  for (int round = 0; round < 4 && chart.mapRectToScene(chart.plotArea()) != area; ++round) {
    const QRectF plot = chart.mapRectToScene(chart.plotArea());
    chart.setGeometry(
        {chart.pos() + area.topLeft() - plot.topLeft(), chart.size() + area.size() - plot.size()});
    chart.layout()->activate();
  }
  scene_->scene.render(&painter, widget.rect(), widget.rect());
}

struct SeriesPainter::Scene {
  QLineSeries upper;
  QLineSeries lower;
  QGraphicsScene scene;
  QChart* chart = new QChart;
  QLineSeries* line = new QLineSeries;
  QAreaSeries* band = new QAreaSeries(&upper, &lower);
  QRectF area;

  /// The hidden axes run from 0 to 1.
  void fill(QLineSeries& series, QPolygonF points) const {
    for (QPointF& point : points)
      point = {(point.x() - area.left()) / area.width(), (area.bottom() - point.y()) / area.height()};
    series.replace(points);
  }
};

SeriesPainter::SeriesPainter() : scene_(std::make_unique<Scene>()) {
  QChart& chart = *scene_->chart;
  add_bare_chart(scene_->scene, chart);
  chart.addSeries(scene_->band);
  chart.addSeries(scene_->line);
  scene_->band->setPen(Qt::NoPen);
  for (const Qt::Alignment side : {Qt::AlignBottom, Qt::AlignLeft}) {
    auto* const axis = new QValueAxis;
    axis->hide();
    chart.addAxis(axis, side);
    scene_->band->attachAxis(axis);
    scene_->line->attachAxis(axis);
    axis->setRange(0, 1);
  }
}

SeriesPainter::~SeriesPainter() = default;

void SeriesPainter::set_area(const QRectF& area) {
  scene_->area = area;
  scene_->chart->setGeometry(area);
  scene_->chart->layout()->activate();
}

void SeriesPainter::draw_line(QPainter& painter, const QPolygonF& points, const QPen& pen) {
  scene_->line->setPen(pen);
  scene_->fill(*scene_->line, points);
  scene_->scene.render(&painter, scene_->area, scene_->area);
  scene_->line->replace(QList<QPointF>());
}

void SeriesPainter::draw_band(QPainter& painter, const QPolygonF& upper, const QPolygonF& lower,
                              const QColor& colour) {
  scene_->band->setBrush(colour);
  scene_->fill(scene_->upper, upper);
  scene_->fill(scene_->lower, lower);
  scene_->scene.render(&painter, scene_->area, scene_->area);
  scene_->upper.replace(QList<QPointF>());
  scene_->lower.replace(QList<QPointF>());
}

}  // namespace blomers::gui
