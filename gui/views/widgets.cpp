#include "gui/views/widgets.hpp"

#include <QPainter>
#include <QScrollBar>

#include "gui/charts/colours.hpp"

namespace blomers::gui {
namespace {

template <class Widget>
Widget* named(Widget* widget, const QString& name) {
  widget->setObjectName(name);
  widget->setAccessibleName(name);
  return widget;
}

QWidget* make_box(QBoxLayout::Direction direction, std::initializer_list<QWidget*> widgets,
                  QWidget* growing) {
  auto* const box = new QWidget;
  auto* const layout = new QBoxLayout(direction, box);
  layout->setContentsMargins({});
  for (QWidget* widget : widgets) layout->addWidget(widget, widget == growing ? 1 : 0);
  return box;
}

}  // namespace

QLabel* make_label(const QString& text) {
  auto* const label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setText(text);
  return label;
}

QLineEdit* make_field(const QString& name, const QString& placeholder) {
  auto* const field = named(new QLineEdit, name);
  field->setPlaceholderText(placeholder);
  field->setClearButtonEnabled(true);
  return field;
}

QComboBox* make_combo(const QString& name, const QStringList& items) {
  auto* const choice = named(new QComboBox, name);
  choice->addItems(items);
  return choice;
}

QPushButton* make_button(const QString& text) {
  return named(new QPushButton(text), QString(text).remove('&').remove("…"));
}

QPlainTextEdit* make_text_view(const QString& name) {
  auto* const reader = named(new QPlainTextEdit, name);
  reader->setReadOnly(true);
  reader->setUndoRedoEnabled(false);
  reader->setTabChangesFocus(true);
  reader->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  return reader;
}

QSplitter* make_splitter(const QString& name, Qt::Orientation orientation,
                         std::initializer_list<std::pair<QWidget*, int>> widgets) {
  auto* const splitter = named(new QSplitter(orientation), name);
  splitter->setChildrenCollapsible(false);
  QList<int> sizes;
  for (const auto& [widget, size] : widgets) {
    splitter->addWidget(widget);
    splitter->setStretchFactor(splitter->count() - 1, 1);
    sizes << size * 100;  // more than there is room for, so that they count as proportions
  }
  splitter->setSizes(sizes);
  return splitter;
}

QWidget* make_row(std::initializer_list<QWidget*> widgets, QWidget* wide) {
  return make_box(QBoxLayout::LeftToRight, widgets, wide);
}

QWidget* make_column(std::initializer_list<QWidget*> widgets, QWidget* tall) {
  return make_box(QBoxLayout::TopToBottom, widgets, tall);
}

void set_text(QPlainTextEdit& reader, const QString& text) {
  if (reader.toPlainText() == text) return;
  const int place = reader.verticalScrollBar()->value();
  reader.setPlainText(text);
  reader.verticalScrollBar()->setValue(place);
}

Notice::Notice(QWidget* covered) : QLabel(covered) {
  setObjectName(covered->objectName() + " notice");
  setTextFormat(Qt::PlainText);
  setAlignment(Qt::AlignCenter);
  setWordWrap(true);
  setMargin(16);
  setBackgroundRole(QPalette::Base);
  setAutoFillBackground(true);
  hide();
  covered->installEventFilter(this);
}

void Notice::show_text(const QString& text) {
  setText(text);
  setGeometry(parentWidget()->rect());
  setVisible(!text.isEmpty());
  raise();
}

bool Notice::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) setGeometry(parentWidget()->rect());
  return false;
}

Banner::Banner(const QString& name, std::initializer_list<QWidget*> buttons) {
  auto* const layout = new QHBoxLayout(this);
  layout->setContentsMargins(12, 5, 6, 5);
  layout->addWidget(named(label_, name), 1);
  for (QWidget* button : buttons) layout->addWidget(button);
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  hide();
}

void Banner::show_text(const QString& text, Tone tone) {
  tone_ = tone;
  label_->setText(text);
  setVisible(!text.isEmpty());
  update();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
  const QColor colour = tone_ == Tone::plain ? series_colour(0, palette()) : tone_colour(tone_, palette());
  QPainter painter(this);
  painter.fillRect(rect(), translucent(colour, 40));
  painter.fillRect(0, 0, 4, height(), colour);
}

}  // namespace blomers::gui
