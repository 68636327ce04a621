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

QLabel* make_heading(const QString& text) {
  QLabel* const label = make_label(text);
  QFont bold = label->font();
  bold.setBold(true);
  label->setFont(bold);
  label->setWordWrap(false);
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

QDateTimeEdit* make_time_field(const QString& name, double time) {
  auto* const field =
      named(new QDateTimeEdit(QDateTime::fromSecsSinceEpoch(static_cast<qint64>(time))), name);
  field->setDisplayFormat("yyyy-MM-dd HH:mm");
  field->setCalendarPopup(true);
  return field;
}

double time_in(const QDateTimeEdit& field) {
  return static_cast<double>(field.dateTime().toSecsSinceEpoch());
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

QScrollArea* make_scrolled(QWidget* widget) {
  auto* const scroll = new QScrollArea;
  scroll->setWidgetResizable(true);
  scroll->setFocusPolicy(Qt::NoFocus);
  scroll->setWidget(widget);
  return scroll;
}

QWidget* with_margins(QWidget* page) {
  page->layout()->setContentsMargins(6, 6, 6, 6);
  return page;
}

void fill_with(QWidget& widget, QWidget* content) {
  auto* const layout = new QVBoxLayout(&widget);
  layout->setContentsMargins({});
  layout->addWidget(content);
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
  setGeometry(parentWidget()->contentsRect());
  setVisible(!text.isEmpty());
  raise();
}

bool Notice::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) setGeometry(parentWidget()->contentsRect());
  return false;
}

ElidedLabel::ElidedLabel(const QString& name) {
  named(this, name);
  setTextFormat(Qt::PlainText);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::show_text(const QString& text) {
  setText(text.simplified());
  setToolTip(plain_tooltip(text));
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
  QPainter(this).drawText(rect(), static_cast<int>(alignment()),
                          fontMetrics().elidedText(text(), Qt::ElideRight, width()));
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
