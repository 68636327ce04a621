#include "gui/style.hpp"

#include <QPainter>
#include <QStyleOption>

#include "gui/charts/colours.hpp"

namespace blomers::gui {

// Fusion outlines a box in a darker shade of the window, which cannot be seen in a dark theme.
void Style::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                          const QWidget* widget) const {
  QProxyStyle::drawPrimitive(element, option, painter, widget);
  if (element != PE_IndicatorCheckBox && element != PE_IndicatorRadioButton) return;
  const QRectF box = QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5);
  const double radius = element == PE_IndicatorRadioButton ? box.width() / 2 : 0;
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  painter->setPen(option->state.testFlag(State_HasFocus) ? option->palette.highlight().color()
                                                         : shade(option->palette, 0.45));
  painter->setBrush(Qt::NoBrush);
  painter->drawRoundedRect(box, radius, radius);
  painter->restore();
}

int Style::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                     QStyleHintReturn* data) const {
  return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, data);
}

}  // namespace blomers::gui
