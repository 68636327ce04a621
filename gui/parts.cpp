#include "gui/parts.hpp"

#include <QApplication>
#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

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

/// Draws a cell in its tone, with a bar under it if it has a share.
class CellDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const QVariant share = index.data(TableModel::share_role);
    if (!share.isValid()) return;
    QRectF bar(option.rect.left() + 4, option.rect.bottom() - 4, option.rect.width() - 16, 3);
    painter->fillRect(bar, translucent(ink(option.palette, 1), 30));
    bar.setWidth(bar.width() * share.toDouble());
    const bool selected = option.state.testFlag(QStyle::State_Selected);
    painter->fillRect(bar,
                      selected ? option.palette.highlightedText().color() : series_colour(0, option.palette));
  }

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    const auto tone = static_cast<Tone>(index.data(TableModel::tone_role).toInt());
    option->palette.setColor(QPalette::Text, tone_colour(tone, option->palette));
    option->font.setItalic(tone == Tone::stale);
  }
};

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

QComboBox* make_choice(const QString& name, const QStringList& items) {
  auto* const choice = named(new QComboBox, name);
  choice->addItems(items);
  return choice;
}

QPushButton* make_button(const QString& text) {
  return named(new QPushButton(text), QString(text).remove('&').remove("…"));
}

QPlainTextEdit* make_reader(const QString& name) {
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

Table::Table(const QString& name, SortedTable& rows) {
  named(this, name);
  setModel(&rows);
  setItemDelegate(new CellDelegate(this));
  setSelectionBehavior(SelectRows);
  setSelectionMode(SingleSelection);
  setAlternatingRowColors(true);
  setShowGrid(false);
  setWordWrap(false);
  setTabKeyNavigation(false);
  setHorizontalScrollMode(ScrollPerPixel);
  verticalHeader()->hide();
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 12);
  QHeaderView& header = *horizontalHeader();
  header.setObjectName(name + " columns");
  header.setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  header.setDefaultSectionSize(fontMetrics().height() * 3);
  header.setStretchLastSection(true);
  header.setHighlightSections(false);
  header.setResizeContentsPrecision(20);
  header.setSortIndicatorClearable(true);
  header.setSortIndicator(-1, Qt::AscendingOrder);
  setSortingEnabled(true);
  connect(&header, &QHeaderView::sectionResized, this, [this, &header] {
    sized_by_user_ |= header.underMouse() && QApplication::mouseButtons() != Qt::NoButton;
  });
  connect(&rows, &QAbstractItemModel::rowsInserted, this, &Table::widen_columns);
  connect(&rows, &QAbstractItemModel::dataChanged, this, &Table::widen_columns);
  connect(selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this] { Q_EMIT selected(selected_key()); });
}

QString Table::selected_key() const {
  return selectionModel()->selectedRows().value(0).data(TableModel::key_role).toString();
}

void Table::select_key(const QString& key) {
  const QModelIndexList found =
      model()->match(model()->index(0, 0), TableModel::key_role, key, 1, Qt::MatchExactly);
  found.isEmpty() ? clearSelection() : setCurrentIndex(found.front());
}

// Never narrower, so that columns keep still while their values change.
void Table::widen_columns() {
  if (sized_by_user_) return;
  for (int column = 0; column < model()->columnCount(); ++column) {
    const int title =
        fontMetrics().horizontalAdvance(model()->headerData(column, Qt::Horizontal).toString()) + 26;
    const int wanted =
        std::clamp(sizeHintForColumn(column) + 12, title, std::max(title, fontMetrics().height() * 24));
    if (wanted > columnWidth(column)) setColumnWidth(column, wanted);
  }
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

void Notice::say(const QString& text) {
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

void Banner::say(const QString& text, Tone tone) {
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
