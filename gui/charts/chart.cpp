#include "gui/charts/chart.hpp"

#include <QApplication>
#include <QBuffer>
#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QSvgGenerator>
#include <QToolTip>
#include <cmath>

#include "core/error.hpp"
#include "core/file.hpp"
#include "gui/charts/colours.hpp"
#include "gui/model/format.hpp"

namespace blomers::gui {

Chart::Chart(const QString& name) {
  setObjectName(name);
  setAccessibleName(name);
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
}

void Chart::export_to(const QString& file) {
  const QString format = QFileInfo(file).suffix().toLower();
  if (format != "png" && format != "svg" && format != "csv")
    throw InputError({file.toStdString()}, "the name must end in .png, .svg or .csv");
  const QByteArray content = format == "csv" ? csv().toUtf8() : picture(format == "svg");
  replace_file(QFile::encodeName(file).toStdString(), content.toStdString());
}

QByteArray Chart::picture(bool vector) {
  const QScopedValueRollback without_focus_frame(exporting_, true);
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  if (vector) {
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setSize(size());
    generator.setViewBox(rect());
    generator.setResolution(logicalDpiX());
    generator.setTitle(accessibleName());
    QPainter painter(&generator);
    render(&painter, {}, {}, {});
  } else {
    constexpr int sharpness = 2;
    QImage image(size() * sharpness, QImage::Format_RGB32);
    image.setDevicePixelRatio(sharpness);
    render(&image, {}, {}, {});
    image.save(&buffer, "PNG");
  }
  return buffer.data();
}

void Chart::ask_to_export() {
  QFileDialog dialog(this, "Export " + accessibleName());
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setNameFilters({"PNG picture (*.png)", "SVG drawing (*.svg)", "CSV table (*.csv)"});
  dialog.setDefaultSuffix("png");
  connect(&dialog, &QFileDialog::filterSelected, this,
          [&dialog](const QString& filter) { dialog.setDefaultSuffix(filter.left(3).toLower()); });
  if (dialog.exec() != QDialog::Accepted) return;
  try {
    export_to(dialog.selectedFiles().value(0));
  } catch (const std::exception& fault) {
    QMessageBox box(QMessageBox::Warning, "Not exported", to_qt(fault.what()), QMessageBox::Ok, this);
    box.setTextFormat(Qt::PlainText);
    box.exec();
  }
}

bool Chart::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* const help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), plain_tooltip(tooltip_at(help->pos())), this);
  return true;
}

void Chart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  painter.save();
  draw(painter);
  painter.restore();
  if (!hasFocus() || exporting_) return;
  painter.setPen(palette().color(QPalette::Highlight));
  painter.drawRect(rect().adjusted(0, 0, -1, -1));
}

void Chart::contextMenuEvent(QContextMenuEvent* event) {
  auto* const menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  Q_EMIT menu_wanted(menu, event->pos());
  menu->addSeparator();
  menu->addAction("&Export as PNG, SVG or CSV…", this, &Chart::ask_to_export);
  menu->popup(event->globalPos());
}

void Chart::write(QPainter& painter, const QRectF& area, const QString& text, const QColor& colour,
                  Qt::Alignment alignment) {
  painter.setPen(colour);
  const QString shown =
      painter.fontMetrics().elidedText(text.simplified(), elide_mode_for(text), qRound(area.width()));
  painter.drawText(area, static_cast<int>(alignment | Qt::AlignVCenter), shown);
}

TimedChart::TimedChart(const QString& name, Timeline& timeline) : Chart(name), timeline_(timeline) {
  setMouseTracking(true);
  connect(&timeline, &Timeline::moved, this, qOverload<>(&QWidget::update));
}

void TimedChart::zoom(double factor) {
  timeline_.zoom(factor, timeline_.cursor().value_or(time_at(plot_area().center().x())));
}

double TimedChart::x_of(double time) const {
  const QRectF area = plot_area();
  return area.left() + (time - timeline_.span().from) / timeline_.span().length() * area.width();
}

double TimedChart::time_at(double x) const {
  const QRectF area = plot_area();
  return timeline_.span().from + (x - area.left()) / std::max(area.width(), 1.0) * timeline_.span().length();
}

int TimedChart::room_for_times() const {
  return static_cast<int>(plot_area().width()) / fontMetrics().horizontalAdvance("Mmm 0000__");
}

void TimedChart::wheelEvent(QWheelEvent* event) {
  const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
  if (std::abs(notches.x()) > std::abs(notches.y()))
    return timeline_.pan(-notches.x() * timeline_.span().length() / 10);
  timeline_.zoom(std::pow(0.75, notches.y()), time_at(event->position().x()));
}

void TimedChart::mousePressEvent(QMouseEvent* event) {
  grabbed_x_ = event->position().x();
}

void TimedChart::mouseMoveEvent(QMouseEvent* event) {
  const double x = event->position().x();
  if (event->buttons().testFlag(Qt::LeftButton) &&
      (dragging_ || std::abs(x - grabbed_x_) > QApplication::startDragDistance())) {
    dragging_ = true;
    setCursor(Qt::ClosedHandCursor);
    timeline_.pan(time_at(grabbed_x_) - time_at(x));
    grabbed_x_ = x;
  }
  timeline_.set_cursor(timeline_.span().contains(time_at(x)) ? std::optional(time_at(x)) : std::nullopt);
}

void TimedChart::mouseReleaseEvent(QMouseEvent* event) {
  unsetCursor();
  if (!std::exchange(dragging_, false) && event->button() == Qt::LeftButton) click(event->position());
}

void TimedChart::leaveEvent(QEvent* /*event*/) {
  timeline_.set_cursor(std::nullopt);
}

void TimedChart::keyPressEvent(QKeyEvent* event) {
  const int direction = event->key() == Qt::Key_Left ? -1 : event->key() == Qt::Key_Right ? 1 : 0;
  const Span span = timeline_.span();
  if (direction == 0) return Chart::keyPressEvent(event);
  if (event->modifiers().testFlag(Qt::ShiftModifier)) return timeline_.pan(direction * span.length() / 8);
  const double next = timeline_.cursor().value_or(span.to) + direction * span.length() / 100;
  timeline_.set_cursor(std::clamp(next, span.from, span.to));
}

}  // namespace blomers::gui
