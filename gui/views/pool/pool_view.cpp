#include "gui/views/pool/pool_view.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "gui/views/pool/node_actions.hpp"

namespace blomers::gui {
namespace {

constexpr int first_gauge_column = 3;
constexpr int gpu_column = 6;
constexpr int map_percentage = 58;  ///< the most of the height that the tiles take

double least_cores(const QLineEdit& field) {
  const std::string text = field.text().trimmed().toStdString();
  const std::optional<double> cores = text.empty() ? 0 : parse_number<double>(text);
  if (!cores) throw InputError(in_quotes(text) + " is not a number of cores");
  return *cores;
}

/// A number alone is in GiB, so that the filter works while its unit is still being typed.
double least_bytes(const QLineEdit& field) {
  const std::string text = field.text().trimmed().toStdString();
  return text.empty()
             ? 0
             : static_cast<double>(parse_bytes(parse_number<double>(text) ? text + "GiB" : text).count);
}

}  // namespace

PoolView::PoolView(ViewContext& context) : View(context) {
  for (const GaugeKind& kind : gauge_kinds) gauge_->addItem(kind.title);
  problems_->setObjectName("problem filter");
  QPushButton* const invite = context.button_for("&Invite…", [&context] { return invite_action(context); });
  QWidget* const body = make_column({map_scroll_, table_}, table_);
  auto* const rows = static_cast<QBoxLayout*>(body->layout());
  rows->setStretch(0, map_percentage);
  rows->setStretch(1, 100 - map_percentage);
  body->setObjectName("pool");
  notice_ = new Notice(body);
  set_content(make_column(
      {make_row({summary_, gauge_, invite}, summary_),
       make_row({name_, location_, cores_, memory_, disk_, software_, problems_}, nullptr), fault_, body},
      body));
  cores_->setToolTip("The least cores free, such as 2");
  memory_->setToolTip("The least memory free, such as 8 GiB");
  disk_->setToolTip("The least disk free, such as 100 GiB");
  software_->setToolTip("A package, with versions if you like: blender >=3.4");
  location_->setMinimumContentsLength(10);
  table_->sortByColumn(0, Qt::AscendingOrder);
  table_->stretch_column(
      0, columns_titled(pool_titles(), {"System", "Network", "Last seen", "Tasks", "Location"}));

  for (QLineEdit* field : {name_, cores_, memory_, disk_})
    connect(field, &QLineEdit::textChanged, this, &PoolView::apply_filter);
  connect(location_, &QComboBox::currentIndexChanged, this, &PoolView::apply_filter);
  connect(software_, &QLineEdit::textChanged, this, [this] { software_timer_.start(200); });
  connect(&software_timer_, &QTimer::timeout, this, &PoolView::look_for_software);
  connect(problems_, &QCheckBox::toggled, this, &PoolView::apply_filter);
  connect(gauge_, &QComboBox::currentIndexChanged, this,
          [this](int index) { heat_map_->set_gauge(gauge_kinds[index]); });
  connect(heat_map_, &HeatMap::chosen, table_, &Table::select_key);
  connect(heat_map_, &HeatMap::activated, &context, &ViewContext::show_node);
  connect(table_, &Table::selected, heat_map_, &HeatMap::select);
  connect(table_, &Table::selected, this, &PoolView::node_selected);
  connect(table_, &Table::opened, &context, &ViewContext::show_node);
  connect(table_, &Table::menu_wanted, this,
          [&context](QMenu* menu, const QString& id) { add_node_menu(*menu, context, id); });
  connect(heat_map_, &HeatMap::menu_wanted, this, [this, &context](QMenu* menu, QPoint point) {
    add_node_menu(*menu, context, heat_map_->node_at(point));
  });
  connect(&session(), &Session::nodes_changed, this, &PoolView::update_nodes);
  connect(&session(), &Session::access_changed, this, &PoolView::show_filtered);
}

void PoolView::show_gauge(int index) {
  gauge_->setCurrentIndex(index);
  table_->sortByColumn(first_gauge_column + index,
                       first_gauge_column + index != gpu_column ? Qt::AscendingOrder : Qt::DescendingOrder);
}

bool PoolView::ready() const {
  return session().nodes().has_value();
}

void PoolView::showEvent(QShowEvent* /*event*/) {
  update_nodes();
}

void PoolView::resizeEvent(QResizeEvent* /*event*/) {
  fit_map();
}

// The table gets the height that the tiles do not need.
void PoolView::fit_map() {
  const int frame = 2 * map_scroll_->frameWidth();
  const QSize body = map_scroll_->parentWidget()->size();
  map_scroll_->setMaximumHeight(
      heat_map_->height_within({body.width() - frame, (body.height() - 12) * map_percentage / 100 - frame}) +
      frame);
}

void PoolView::update_nodes() {
  if (!isVisible()) return;
  pool_.set_nodes(session().nodes() ? *session().nodes() : std::vector<Node>(), session().now());
  if (QStringList locations = pool_.locations(); locations != locations_) {
    const QSignalBlocker quiet(location_);
    const QVariant chosen = location_->currentData();
    while (location_->count() > 1) location_->removeItem(1);
    for (const QString& location : locations)
      location_->addItem(location.isEmpty() ? "No location" : location, location);
    location_->setCurrentIndex(std::max(0, location_->findData(chosen)));
    locations_ = std::move(locations);
    return apply_filter();
  }
  show_filtered();
}

void PoolView::look_for_software() {
  const QString wanted = software_->text().trimmed();
  if (wanted.isEmpty()) {
    software_timer_.stop();
    with_software_.reset();
    software_fault_.clear();
    return apply_filter();
  }
  software_timer_.start(10'000);  // nodes and their software change
  session().find_software(wanted, [this, wanted](Result<QSet<QString>> result) {
    if (software_->text().trimmed() != wanted) return;
    with_software_ = std::move(result.value);
    software_fault_ = result.error;
    apply_filter();
  });
}

void PoolView::apply_filter() {
  PoolCriteria criteria{
      .name = name_->text().trimmed(), .ids = with_software_, .only_problems = problems_->isChecked()};
  if (location_->currentIndex() > 0) criteria.location = location_->currentData().toString();
  QString fault = software_fault_;
  try {
    criteria.cores = least_cores(*cores_);
    criteria.memory = least_bytes(*memory_);
    criteria.disk = least_bytes(*disk_);
  } catch (const InputError& error) {
    fault = to_qt(error.what());
  }
  fault_->show_text(fault.isEmpty() ? fault : "A filter is not applied: " + fault);
  filter_.set_criteria(std::move(criteria));
  show_filtered();
}

void PoolView::show_filtered() {
  std::vector<Node> nodes = filter_.nodes();
  const int hidden = pool_.rowCount() - filter_.rowCount();
  summary_->show_text(summarise(nodes) + (hidden > 0 ? QString("; the filter hides %1").arg(hidden) : ""));
  notice_->show_text(nodes.empty() && hidden > 0 ? "No node passes the filter. Clear one of the fields above."
                                                 : why_no_nodes());
  const bool has_gpus =
      std::ranges::any_of(nodes, [](const Node& node) { return node.gpus.total.has_value(); });
  table_->show_column(gpu_column, has_gpus);
  heat_map_->set_nodes(std::move(nodes));
  fit_map();
}

}  // namespace blomers::gui
