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

Axes::Axes() : chart_(new QChart), time_(new QCategoryAxis), value_(new QCategoryAxis) {
  add_bare_chart(scene_, *chart_);
  chart_->addAxis(time_, Qt::AlignBottom);
  chart_->addAxis(value_, Qt::AlignLeft);
  for (QCategoryAxis* axis : {time_, value_}) {
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setTruncateLabels(false);
    axis->setRange(0, 1);
  }
}

void Axes::draw(QPainter& painter, const QWidget& widget, const QRectF& area, Span span,
                const std::vector<Tick>& times, const std::vector<Tick>& values) {
  for (QCategoryAxis* axis : {time_, value_}) {
    axis->setLabelsFont(widget.font());
    axis->setLabelsColor(shade(widget.palette(), 0.7));
    axis->setGridLineColor(shade(widget.palette(), 0.1));
    axis->setLinePenColor(shade(widget.palette(), 0.3));
  }
  QStringList labels;
  for (const Tick& tick : values) labels << tick.label;
  if (std::exchange(values_shown_, labels) != labels)
    set_ticks(*value_, {values.front().value, values.back().value}, values);
  if (const std::pair shown(span, times.size()); std::exchange(time_shown_, shown) != shown)
    set_ticks(*time_, span, times);
  // QChart::setPlotArea leaves the axes where they were, so the chart is moved until its plot is in place.
  if (chart_->plotArea().isEmpty()) chart_->setGeometry(widget.rect());
  chart_->layout()->activate();
  for (int round = 0; round < 4 && chart_->mapRectToScene(chart_->plotArea()) != area; ++round) {
    const QRectF plot = chart_->mapRectToScene(chart_->plotArea());
    chart_->setGeometry(
        {chart_->pos() + area.topLeft() - plot.topLeft(), chart_->size() + area.size() - plot.size()});
    chart_->layout()->activate();
  }
  scene_.render(&painter, widget.rect(), widget.rect());
}

SeriesPainter::SeriesPainter()
    : chart_(new QChart),
      line_(new QLineSeries),
      band_(new QAreaSeries(new QLineSeries(chart_), new QLineSeries(chart_))) {
  add_bare_chart(scene_, *chart_);
  chart_->addSeries(band_);
  chart_->addSeries(line_);
  band_->setPen(Qt::NoPen);
  for (const Qt::Alignment side : {Qt::AlignBottom, Qt::AlignLeft}) {
    auto* const axis = new QValueAxis;
    axis->hide();
    chart_->addAxis(axis, side);
    band_->attachAxis(axis);
    line_->attachAxis(axis);
    axis->setRange(0, 1);
  }
}

void SeriesPainter::set_area(const QRectF& area) {
  area_ = area;
  chart_->setGeometry(area);
  chart_->layout()->activate();
}

/// The hidden axes run from 0 to 1.
void SeriesPainter::fill(QLineSeries& series, QPolygonF points) const {
  for (QPointF& point : points)
    point = {(point.x() - area_.left()) / area_.width(), (area_.bottom() - point.y()) / area_.height()};
  series.replace(points);
}

void SeriesPainter::draw_line(QPainter& painter, const QPolygonF& points, const QPen& pen) {
  line_->setPen(pen);
  fill(*line_, points);
  scene_.render(&painter, area_, area_);
  line_->replace(QList<QPointF>());
}

void SeriesPainter::draw_band(QPainter& painter, const QPolygonF& upper, const QPolygonF& lower,
                              const QColor& colour) {
  band_->setBrush(colour);
  fill(*band_->upperSeries(), upper);
  fill(*band_->lowerSeries(), lower);
  scene_.render(&painter, area_, area_);
  band_->upperSeries()->replace(QList<QPointF>());
  band_->lowerSeries()->replace(QList<QPointF>());
}

}  // namespace blomers::gui
