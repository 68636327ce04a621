#include "gui/views/pool/node_view.hpp"

#include <QFontDatabase>

#include "gui/views/pool/node_actions.hpp"

namespace blomers::gui {

NodeView::NodeView(ViewContext& context)
    : View(context),
      detail_(
          session(), *this, [this](auto reply) { session().fetch_detail(node_, std::move(reply)); },
          [this] { show_detail(); }),
      reports_(
          session(), *report_, [this](auto reply) { session().fetch_statistics(node_, std::move(reply)); },
          [this] { show_reports(); }) {
  make_layout();
  connect(choice_, &QComboBox::activated, this, [this] { show_node(choice_->currentData().toString()); });
  connect(actions_, &QMenu::aboutToShow, this, [this, &context] {
    actions_->clear();
    if (const Node* node = session().find_node(node_)) add_node_actions(*actions_, context, *node);
  });
  connect(search_, &QLineEdit::textChanged, this, [this](const QString& text) {
    packages_->search(text.trimmed());
    show_software_notice();
  });
  connect(resource_, &QComboBox::currentTextChanged, this, [this](const QString& resource) {
    set_text(*report_, reports_.value() ? reports_.value()->value(resource) : QString());
  });
  connect(&session(), &Session::nodes_changed, this, &NodeView::update_nodes);
  connect(&session(), &Session::access_changed, this, &NodeView::update_nodes);
}

void NodeView::make_layout() {
  QPushButton* const graphs = make_button("Show &graphs");
  connect(graphs, &QPushButton::clicked, this, [this] { context().show_graphs({node_}); });
  QPushButton* const manage = make_button("&Manage");
  manage->setMenu(actions_);
  QLabel* const about_report = make_label("The latest statistical report, as the agent stores it.");
  QSplitter* const parts =
      make_splitter("node splitter", Qt::Vertical,
                    {{new Table("hardware", hardware_), 55}, {new Table("health", health_), 45}});
  choice_->setMinimumContentsLength(12);
  choice_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  resource_->setMinimumContentsLength(9);
  report_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  packages_->sortByColumn(0, Qt::AscendingOrder);
  pages_->setObjectName("node pages");
  pages_->addTab(activity_, "A&ctivity");
  pages_->addTab(with_margins(make_column({parts}, parts)), "Har&dware");
  pages_->addTab(with_margins(make_column({search_, packages_}, packages_)), "Soft&ware");
  pages_->addTab(
      with_margins(make_column({make_row({resource_, about_report}, about_report), report_}, report_)),
      "&XML report");
  pages_->addTab(settings_, "&Settings");
  QWidget* const body =
      make_column({make_row({choice_, state_, graphs, manage}, state_), fault_, pages_}, pages_);
  notice_ = new Notice(body);
  set_content(body);
}

void NodeView::show_node(const QString& node) {
  wanted_ = node;
  update_nodes();
}

bool NodeView::ready() const {
  if (!session().nodes()) return false;
  return node_.isEmpty() ||
         (detail_.answered() && (!activity_->isVisible() || activity_->ready()) &&
          (!report_->isVisible() || reports_.answered()) && (!settings_->isVisible() || settings_->ready()));
}

void NodeView::showEvent(QShowEvent* /*event*/) {
  update_nodes();
}

void NodeView::update_nodes() {
  if (!isVisible()) return;
  notice_->show_text(why_no_nodes());
  const std::vector<Node> nodes = session().nodes().value_or(std::vector<Node>());
  QStringList listed;
  for (const Node& node : nodes) listed << node.id << node.name;
  if (std::exchange(listed_, listed) != listed) {
    choice_->clear();
    for (const Node& node : sorted_by_name(nodes)) choice_->addItem(node.name, node.id);
  }
  const Node* node = session().find_node(wanted_);
  if (node == nullptr) node = session().find_node(choice_->itemData(0).toString());
  if (const QString id = node != nullptr ? node->id : ""; id != node_) switch_to(id);
  if (node == nullptr) return;
  choice_->setCurrentIndex(choice_->findData(node_));
  show_state();
}

void NodeView::switch_to(const QString& id) {
  node_ = id;
  detail_.restart();
  reports_.restart();
  activity_->set_node(id);
  settings_->set_node(id);
}

void NodeView::show_state() {
  const Node* const node = session().find_node(node_);
  if (node == nullptr) return;
  QStringList facts{status_cell(*node).text, node->location.isEmpty() ? "" : "location " + node->location};
  if (detail_.value()) facts << detail_.value()->facts;
  facts.removeAll("");
  state_->show_text(facts.join(" · "));

  const Health health = node->health();
  QStringList remarks = remarks_on(*node);
  if (health == Health::down && node->seen) {
    remarks.front() += QString(". It was last heard at %1, and this page shows what was known then.")
                           .arg(format_time(*node->seen, session().now()));
  } else if (health != Health::down && session().access().online() && !detail_.error().isEmpty()) {
    remarks << "No answer about this node: " + detail_.error() + ". Check that its agent runs.";
  }
  fault_->show_text(session().access().online() ? remarks.join('\n') : QString(),
                    health >= Health::critical  ? Tone::bad
                    : health == Health::warning ? Tone::warning
                                                : Tone::plain);
}

void NodeView::show_detail() {
  const QString waiting =
      detail_.error().isEmpty() ? "Fetching…" : "It cannot be fetched: " + detail_.error();
  const NodeDetail none{.activity = {.notice = waiting}};
  const NodeDetail& detail = detail_.value() ? *detail_.value() : none;
  hardware_.replace(detail.hardware);
  health_.replace(detail.health);
  software_.replace(detail.software);
  activity_->set_detail(detail);
  show_software_notice();
  show_state();
}

void NodeView::show_reports() {
  report_->setPlaceholderText(reports_.error().isEmpty()
                                  ? "There is no report yet. One follows the first samples."
                                  : "The report cannot be fetched: " + reports_.error());
  const QMap<QString, QString> reports = reports_.value().value_or(QMap<QString, QString>());
  if (reports.size() != resource_->count()) {
    resource_->clear();
    resource_->addItems(reports.keys());
  }
  set_text(*report_, reports.value(resource_->currentText()));
}

void NodeView::show_software_notice() {
  if (!detail_.value())
    return packages_->show_notice(
        detail_.error().isEmpty() ? "Fetching the list…" : "The list cannot be fetched: " + detail_.error());
  if (software_.rowCount() == 0) return packages_->show_notice(detail_.value()->software_notice);
  packages_->show_notice(packages_->model()->rowCount() == 0 ? "No package matches. Try a part of its name."
                                                             : "");
}

}  // namespace blomers::gui
