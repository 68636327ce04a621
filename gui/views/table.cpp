#include "gui/views/table.hpp"

#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <algorithm>
#include <utility>

#include "gui/charts/colours.hpp"

namespace blomers::gui {
namespace {

/// Draws a cell in its tone, with a bar under it if it has a share.
class CellDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const QVariant share = index.data(TableModel::share_role);
    if (!share.isValid()) return;
    QRectF bar(option.rect.left() + 4, option.rect.bottom() - 4, option.rect.width() - 16, 3);
    painter->fillRect(bar, translucent(shade(option.palette, 1), 30));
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
    option->textElideMode = elide_mode_for(option->text);
  }
};

}  // namespace

Table::Table(const QString& name, TableModel& rows) : Table(name, *new SortedTable(rows)) {
  rows_.setParent(this);
}

Table::Table(const QString& name, SortedTable& rows) : rows_(rows) {
  setObjectName(name);
  setAccessibleName(name);
  notice_ = new Notice(this);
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
  header.setResizeContentsPrecision(50);  // rows, from the first in sight
  header.setSortIndicatorClearable(true);
  header.setSortIndicator(-1, Qt::AscendingOrder);
  setSortingEnabled(true);
  connect(&header, &QHeaderView::sectionResized, this, [this, &header] {
    sized_by_user_ |= header.underMouse() && QApplication::mouseButtons() != Qt::NoButton;
  });
  connect(&rows, &QAbstractItemModel::rowsInserted, this, &Table::widen_columns);
  connect(&rows, &QAbstractItemModel::dataChanged, this, &Table::widen_columns);
  connect(verticalScrollBar(), &QScrollBar::valueChanged, this, &Table::widen_columns);
  connect(selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this] { Q_EMIT selected(selected_key()); });
  connect(this, &Table::activated, this, [this] { Q_EMIT opened(selected_key()); });
}

void Table::stretch_column(int column, std::vector<int> optional) {
  stretched_ = column;
  optional_ = std::move(optional);
  horizontalHeader()->setStretchLastSection(false);
}

void Table::show_column(int column, bool shown) {
  if (isColumnHidden(column) != shown) return;
  setColumnHidden(column, !shown);
  widen_columns();
}

void Table::open_on_click() {
  viewport()->setCursor(Qt::PointingHandCursor);
  connect(this, &Table::clicked, this, &Table::activated);
}

QString Table::selected_key() const {
  return selectionModel()->selectedRows().value(0).data(TableModel::key_role).toString();
}

void Table::select_key(const QString& key) {
  const QModelIndexList found =
      model()->match(model()->index(0, 0), TableModel::key_role, key, 1, Qt::MatchExactly);
  found.isEmpty() ? clearSelection() : setCurrentIndex(found.front());
}

void Table::contextMenuEvent(QContextMenuEvent* event) {
  const QModelIndex cell =
      event->reason() == QContextMenuEvent::Mouse ? indexAt(event->pos()) : currentIndex();
  auto* const menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  if (cell.isValid()) {
    const QString text = cell.data().toString();
    const QString key = cell.data(TableModel::key_role).toString();
    setCurrentIndex(cell);
    Q_EMIT menu_wanted(menu, key);
    menu->addSeparator();
    menu->addAction("Cop&y", this, [text] { QApplication::clipboard()->setText(text); });
  }
  menu->addAction("Copy the table as CSV", this, [this] { QApplication::clipboard()->setText(csv()); });
  menu->popup(event->globalPos());
}

QString Table::csv() const {
  QStringList titles;
  std::vector<Row> rows(model()->rowCount());
  for (int column = 0; column < model()->columnCount(); ++column) {
    titles << model()->headerData(column, Qt::Horizontal).toString();
    for (int row = 0; row < model()->rowCount(); ++row)
      rows[row].cells.push_back({model()->index(row, column).data().toString()});
  }
  return table_csv(titles, rows);
}

void Table::resizeEvent(QResizeEvent* event) {
  QTableView::resizeEvent(event);
  widen_columns();
}

// Never narrower, so that columns keep still while their values change.
void Table::widen_columns() {
  if (sized_by_user_) {
    for (const int column : optional_) showColumn(column);
    return;
  }
  const bool tight = stretched_ >= 0;
  needed_.resize(model()->columnCount());
  for (int column = 0; column < model()->columnCount(); ++column) {
    const int title =
        fontMetrics().horizontalAdvance(model()->headerData(column, Qt::Horizontal).toString()) +
        (tight ? 12 : 26);
    const int most = fontMetrics().height() * (column == stretched_ ? 60 : tight ? 16 : 24);
    const int wanted = std::clamp(sizeHintForColumn(column) + (tight ? 6 : 12), title, std::max(title, most));
    needed_[column] = std::max(needed_[column], wanted);
    if (!tight && wanted > columnWidth(column)) setColumnWidth(column, wanted);
  }
  if (!tight) return;
  hide_optional_columns();
  fit_columns();
}

int Table::width_within(int limit, int stretched_limit) const {
  int total = 0;
  for (int column = 0; column < std::ssize(needed_); ++column) {
    if (!isColumnHidden(column))
      total += std::min(needed_[column], column == stretched_ ? stretched_limit : limit);
  }
  return total;
}

void Table::hide_optional_columns() {
  const int limit = fontMetrics().height() * 14;
  int excess = width_within(limit, limit) - viewport()->width();
  for (const int column : optional_) excess += isColumnHidden(column) ? std::min(needed_[column], limit) : 0;
  for (const int column : optional_) {
    setColumnHidden(column, excess > 0);
    excess -= std::min(needed_[column], limit);
  }
}

// A shortage is taken from the widest columns. Spare width is shared in proportion, so that a name stays
// near its values in a wide window.
void Table::fit_columns() {
  const int line = fontMetrics().height();
  const int room = viewport()->width();
  const int least_limit = line * 17 / 2;  // room for a date and a time, or for an IP address
  int limit = line * 20;
  while (limit > least_limit && width_within(limit, limit * 3) > room) --limit;
  const double scale = std::max(1.0, static_cast<double>(room) / std::max(width_within(limit, limit * 3), 1));
  int rest = room;
  for (int column = 0; column < model()->columnCount(); ++column) {
    if (column == stretched_ || isColumnHidden(column)) continue;
    setColumnWidth(column, static_cast<int>(std::min(needed_[column], limit) * scale));
    rest -= columnWidth(column);
  }
  setColumnWidth(stretched_, std::max(rest, std::min(needed_[stretched_], line * 4)));
}

}  // namespace blomers::gui
