#include "gui/views/pool/graph_panel.hpp"

#include <QWidgetAction>

namespace blomers::gui {

GraphPanel::GraphPanel(const QString& group, Timeline& timeline)
    : TimeChart(group + " chart", timeline),
      choice_(make_combo(group + " measure")),
      picker_(make_button(group + " items")) {
  for (const Measure& measure : all_measures()) {
    if (measure.group != group) continue;
    measures_.push_back(&measure);
    choice_->addItem(measure.title);
  }
  selection_.measure = measures_.front();
  list_->setObjectName(group + " item list");
  list_->setUniformItemSizes(true);
  list_->setTextElideMode(Qt::ElideMiddle);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  menu_->addAction("Show the &highest", this, [this] {
    selection_.items.clear();
    Q_EMIT selection_changed();
  });
  auto* const ticks = new QWidgetAction(menu_);
  ticks->setDefaultWidget(list_);
  menu_->addAction(ticks);
  picker_->setMenu(menu_);
  picker_->setToolTip("Choose what this chart shows");
  picker_->hide();
  controls_ = make_row({choice_, picker_}, nullptr);
  set_title_control(controls_);

  connect(choice_, &QComboBox::activated, this, [this](int index) {
    selection_.measure = measures_.at(index);
    Q_EMIT selection_changed();
  });
  connect(menu_, &QMenu::aboutToShow, this, &GraphPanel::list_items);
  connect(list_, &QListWidget::itemChanged, this, &GraphPanel::choose_ticked_items);
}

void GraphPanel::show_histories(std::span<const NodeHistory* const> histories, const QString& notice) {
  QStringList known;
  QStringList fetched;
  for (const NodeHistory* history : histories) {
    known << history->known;
    for (const SeriesHistory& series : history->series) fetched << series.name;
  }
  items_ = items_of(*selection_.measure, known);
  shown_ = items_of(*selection_.measure, fetched);
  has_series_ = std::ranges::any_of(
      measures_, [&](const Measure* measure) { return !items_of(*measure, known).isEmpty(); });
  // Another node or measure may have none of the chosen items.
  const auto is_known = [this](const QString& item) { return items_.contains(item); };
  if (!items_.isEmpty() && !selection_.items.isEmpty() && std::ranges::none_of(selection_.items, is_known)) {
    selection_.items.clear();
    Q_EMIT selection_changed();
  }
  const qsizetype count = items_.size() - items_.count("");
  picker_->setText(shown_ == QStringList{""}
                       ? "Whole node"
                       : QString("%1 of %2").arg(shown_.size() - shown_.count("")).arg(count));
  picker_->setVisible(count > 1);
  controls_->adjustSize();
  Plot plot = make_plot(*selection_.measure, histories);
  if (!notice.isEmpty()) plot.notice = notice;
  set_plot(std::move(plot));
}

void GraphPanel::list_items() {
  list_->clear();
  for (const QString& item : items_) {
    auto* const line = new QListWidgetItem(item.isEmpty() ? "Whole node" : item);
    line->setData(Qt::UserRole, item);
    line->setCheckState(shown_.contains(item) ? Qt::Checked : Qt::Unchecked);
    list_->addItem(line);
  }
}

void GraphPanel::choose_ticked_items() {
  selection_.items.clear();
  for (int row = 0; row < list_->count(); ++row) {
    if (list_->item(row)->checkState() == Qt::Checked)
      selection_.items << list_->item(row)->data(Qt::UserRole).toString();
  }
  Q_EMIT selection_changed();
}

}  // namespace blomers::gui
