#include "gui/views/pool/graphs_view.hpp"

#include "gui/views/form_dialog.hpp"
#include "gui/views/pool/node_actions.hpp"

namespace blomers::gui {
namespace {

constexpr double hour = 3600;
constexpr std::array<std::pair<const char*, double>, 8> span_choices{{{"5 minutes", hour / 12},
                                                                      {"1 hour", hour},
                                                                      {"6 hours", 6 * hour},
                                                                      {"1 day", 24 * hour},
                                                                      {"1 week", 7 * 24 * hour},
                                                                      {"1 month", 31 * 24 * hour},
                                                                      {"1 year", 365 * 24 * hour},
                                                                      {"All history", 0}}};

}  // namespace

GraphsView::GraphsView(ViewContext& context) : View(context) {
  for (const auto& [title, length] : span_choices) length_->addItem(title);
  length_->addItem("From and to…");
  length_->setPlaceholderText("Custom");
  list_->setObjectName("graphed nodes");
  list_->setAccessibleName("graphed nodes");
  list_->setUniformItemSizes(true);
  list_->setSpacing(2);
  fit_list();
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  forecast_->setObjectName("show forecast");
  interval_->setObjectName("show interval");
  list_->setContextMenuPolicy(Qt::CustomContextMenu);
  processes_->hide();
  span_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  QWidget* const nodes = make_column({search_, list_}, list_);
  QWidget* const panels = make_panels();
  notice_ = new Notice(panels);
  QSplitter* const body =
      make_splitter("graphs and processes", Qt::Vertical, {{panels, 65}, {processes_, 35}});
  QWidget* const graphs =
      make_column({make_row({length_, live_, forecast_, interval_, span_}, span_), faults_, body}, body);
  set_content(make_splitter("graphs splitter", Qt::Horizontal, {{nodes, 16}, {graphs, 84}}));

  redraw_.setSingleShot(true);
  connect(&redraw_, &QTimer::timeout, this, &GraphsView::show_histories);
  connect(&feed_, &HistoryFeed::changed, this, [this] {
    if (!redraw_.isActive()) redraw_.start(200);
    if (feed_.complete()) redraw_.start(0);
  });
  connect(&timeline_, &Timeline::moved, this, &GraphsView::show_span);
  connect(&timeline_, &Timeline::moved_by_user, this, [this] { length_->setCurrentIndex(-1); });
  connect(length_, &QComboBox::activated, this, &GraphsView::choose_span);
  connect(processes_, &ProcessPanel::time_changed, this,
          [this](std::optional<double> time) { processes_->setVisible(time.has_value()); });
  connect(list_, &QWidget::customContextMenuRequested, this, [this, &context](QPoint point) {
    const QListWidgetItem* const item = list_->itemAt(point);
    if (item == nullptr) return;
    auto* const menu = new QMenu(list_);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    add_node_menu(*menu, context, item->data(Qt::UserRole).toString());
    menu->popup(list_->viewport()->mapToGlobal(point));
  });
  connect(live_, &QCheckBox::clicked, this, [this](bool live) {
    live ? timeline_.follow(timeline_.span().length() * (1 - timeline_.ahead()), this->session().now())
         : timeline_.show(timeline_.span());
  });
  connect(forecast_, &QCheckBox::toggled, this, [this](bool shown) {
    timeline_.look_ahead(shown ? 1.0 / 3 : 0, this->session().now());
    request_measures();
  });
  connect(interval_, &QCheckBox::toggled, this, &GraphsView::request_measures);
  connect(search_, &QLineEdit::textChanged, this, &GraphsView::filter_list);
  connect(list_, &QListWidget::itemChanged, this, &GraphsView::toggle_node);
  connect(&session(), &Session::opened, this, [this] { shown_.clear(); });
  connect(&session(), &Session::nodes_changed, this, &GraphsView::update_nodes);
  connect(&session(), &Session::access_changed, this, &GraphsView::show_histories);
  request_measures();
  reset_zoom();
}

QWidget* GraphsView::make_panels() {
  auto* const stack = new QWidget;
  auto* const layout = new QVBoxLayout(stack);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  QStringList groups;
  for (const Measure& measure : all_measures()) groups << measure.group;
  groups.removeDuplicates();
  for (const QString& group : groups) {
    auto* const panel = panels_.emplace_back(new GraphPanel(group, timeline_));
    layout->addWidget(panel);
    connect(panel, &GraphPanel::selection_changed, this, &GraphsView::request_measures);
    connect(panel, &TimeChart::peak_clicked, processes_, &ProcessPanel::show_past);
    connect(processes_, &ProcessPanel::time_changed, panel, &TimeChart::set_picked);
  }
  QScrollArea* const scroll = make_scrolled(stack);
  scroll->setObjectName("graphs");
  return scroll;
}

void GraphsView::choose_span() {
  if (length_->currentIndex() < std::ssize(span_choices)) return reset_zoom();
  length_->setCurrentIndex(-1);
  ask_for_span(this, {timeline_.span().from, timeline_.latest()},
               [this](Span span) { timeline_.show(span); });
}

void GraphsView::show_nodes(const QStringList& nodes) {
  wanted_ = nodes.mid(0, most_nodes);
  update_nodes();
}

void GraphsView::show_latest(double length) {
  const auto* const choice =
      std::ranges::find(span_choices, length, [](const auto& entry) { return entry.second; });
  length_->setCurrentIndex(choice != span_choices.end() ? static_cast<int>(choice - span_choices.begin())
                                                        : -1);
  timeline_.follow(length, session().now());
}

bool GraphsView::ready() const {
  return session().nodes() && feed_.complete() && !redraw_.isActive();
}

void GraphsView::reset_zoom() {
  if (length_->currentIndex() < 0) length_->setCurrentIndex(0);
  const double length = span_choices[length_->currentIndex()].second;
  length > 0 ? timeline_.follow(length, session().now()) : feed_.show_all();
}

void GraphsView::showEvent(QShowEvent* /*event*/) {
  timeline_.advance(session().now());
  update_nodes();
  feed_.set_active(true);
}

void GraphsView::hideEvent(QHideEvent* /*event*/) {
  feed_.set_active(false);
}

void GraphsView::update_nodes() {
  if (!isVisible()) return;
  std::vector<std::pair<QString, QString>> lines;
  for (const Node& node : session().nodes() ? *session().nodes() : std::vector<Node>()) {
    if (node.status != "unreachable")
      lines.emplace_back(node.id,
                         node.location.isEmpty() ? node.name : node.name + "  (" + node.location + ')');
  }
  if (lines == listed_ && (wanted_.isEmpty() || lines.empty())) return show_faults();
  listed_ = lines;
  std::ranges::sort(lines, {}, [](const auto& line) { return natural_key(line.second); });
  const bool is_new_choice = !lines.empty() && !wanted_.isEmpty();
  if (is_new_choice) {
    shown_.clear();
    for (const QString& name : std::exchange(wanted_, {})) {
      if (const Node* node = session().find_node(name)) shown_ << node->id;
    }
  }
  shown_.removeDuplicates();
  shown_.removeIf([this](const QString& id) { return session().find_node(id) == nullptr; });
  if (shown_.isEmpty() && !lines.empty()) shown_ << lines.front().first;
  list_->clear();
  for (const auto& [id, text] : lines) {
    auto* const item = new QListWidgetItem(text);
    item->setData(Qt::UserRole, id);
    item->setCheckState(shown_.contains(id) ? Qt::Checked : Qt::Unchecked);
    list_->addItem(item);
  }
  fit_list();
  filter_list();
  if (is_new_choice) {
    const auto first = std::ranges::find(lines, shown_.front(), [](const auto& line) { return line.first; });
    list_->scrollToItem(list_->item(static_cast<int>(first - lines.begin())), QListWidget::PositionAtCenter);
  }
  feed_.set_nodes(shown_);
}

// Names often differ only at their ends, so the list has room for them, if not for the locations.
void GraphsView::fit_list() {
  const int line = fontMetrics().height();
  int widest = 0;
  if (session().nodes()) {
    for (const Node& node : *session().nodes())
      widest = std::max(widest, fontMetrics().horizontalAdvance(node.name));
  }
  list_->setMinimumWidth(std::clamp(widest + line * 5, line * 10, line * 19));
}

void GraphsView::toggle_node(QListWidgetItem* changed) {
  const QString id = changed->data(Qt::UserRole).toString();
  shown_.removeAll(id);
  if (changed->checkState() == Qt::Checked) shown_ << id;
  if (shown_.size() > most_nodes) return changed->setCheckState(Qt::Unchecked);
  feed_.set_nodes(shown_);
}

void GraphsView::filter_list() {
  for (int row = 0; row < list_->count(); ++row)
    list_->setRowHidden(row,
                        !list_->item(row)->text().contains(search_->text().trimmed(), Qt::CaseInsensitive));
}

void GraphsView::request_measures() {
  std::vector<Selection> selections;
  for (const GraphPanel* panel : panels_) selections.push_back(panel->selection());
  if (!interval_->isChecked()) selections.pop_back();
  feed_.set_selections(std::move(selections));
}

void GraphsView::show_histories() {
  constexpr std::size_t standard_panels = 4;  // shown until it is known what the nodes have
  const std::vector<const NodeHistory*> histories = feed_.histories();
  const bool fetching = !feed_.complete() && session().access().online();
  for (GraphPanel* panel : panels_) panel->show_histories(histories, fetching ? "Fetching the history…" : "");
  const bool known = std::ranges::any_of(std::span(panels_).first(standard_panels), &GraphPanel::has_series);
  for (std::size_t index = 0; index + 1 < panels_.size(); ++index)
    panels_[index]->setVisible(panels_[index]->has_series() || (index < standard_panels && !known));
  panels_.back()->setVisible(interval_->isChecked());
  show_faults();
}

void GraphsView::show_faults() {
  QStringList faults;
  for (const NodeHistory* history : feed_.histories()) {
    if (!history->error.isEmpty())
      faults << QString("No new history of %1: %2.").arg(history->node, history->error);
    else if (!history->forecast_error.isEmpty())
      faults << QString("No forecast of %1: %2.").arg(history->node, history->forecast_error);
  }
  if (shown_.size() == most_nodes) faults << QString("A chart shows at most %1 nodes.").arg(most_nodes);
  faults_->show_text(session().access().online() ? faults.mid(0, 3).join('\n') : QString());
  const QString missing = why_no_nodes();
  notice_->show_text(
      missing.isEmpty() && shown_.isEmpty() ? "Tick the nodes to graph in the list on the left." : missing);
}

void GraphsView::show_span() {
  const Span span = timeline_.span();
  live_->setChecked(timeline_.live());
  span_->show_text(
      format_time(span.from, session().now()) + " to " +
      (timeline_.live() && timeline_.ahead() == 0 ? "now" : format_time(span.to, session().now())));
}

}  // namespace blomers::gui
