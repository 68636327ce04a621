#include "gui/views/pool/node_view.hpp"

#include <QFontDatabase>

namespace blomers::gui {
namespace {

QWidget* with_margins(QWidget* page) {
  page->layout()->setContentsMargins(9, 9, 9, 9);
  return page;
}

}  // namespace

NodeView::NodeView(ViewContext& context) : View(context) {
  QLineEdit* const search = make_field("software search", "Find a package or a version");
  QPushButton* const graphs = make_button("Show &graphs");
  QLabel* const about_report = make_label("The latest statistical report, as the agent stores it.");
  QSplitter* const overview =
      make_splitter("node splitter", Qt::Vertical,
                    {{new Table("hardware", hardware_), 55}, {new Table("health", health_), 45}});
  state_->setObjectName("node state");
  choice_->setMinimumContentsLength(16);
  resource_->setMinimumContentsLength(9);
  report_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  packages_->sortByColumn(0, Qt::AscendingOrder);
  pages_->setObjectName("node pages");
  pages_->addTab(with_margins(make_column({overview}, overview)), "&Overview");
  pages_->addTab(with_margins(make_column({search, packages_}, packages_)), "Soft&ware");
  pages_->addTab(
      with_margins(make_column({make_row({resource_, about_report}, about_report), report_}, report_)),
      "&XML report");
  pages_->addTab(settings_, "&Settings");
  QWidget* const body = make_column({make_row({choice_, state_, graphs}, state_), fault_, pages_}, pages_);
  notice_ = new Notice(body);
  set_content(body);

  connect(choice_, &QComboBox::activated, this, [this] { show_node(choice_->currentData().toString()); });
  connect(graphs, &QPushButton::clicked, this, [this] { this->context().show_graphs({node_}); });
  connect(search, &QLineEdit::textChanged, this, [this](const QString& text) {
    packages_->search(text.trimmed());
    show_software_notice();
  });
  connect(resource_, &QComboBox::currentTextChanged, this,
          [this](const QString& resource) { set_text(*report_, reports_.value(resource)); });
  connect(pages_, &QTabWidget::currentChanged, this, &NodeView::fetch);
  connect(&session(), &Session::opened, this, [this] { pending_ = 0; });
  connect(&session(), &Session::nodes_changed, this, &NodeView::update_nodes);
  connect(&session(), &Session::access_changed, this, &NodeView::update_nodes);
  connect(&session(), &Session::ticked, this, [this] {
    if (pending_ == 0) fetch();
  });
}

void NodeView::show_node(const QString& node) {
  wanted_ = node;
  update_nodes();
}

bool NodeView::ready() const {
  if (!session().nodes()) return false;
  return node_.isEmpty() || (fetched_ && pending_ == 0 && (!settings_->isVisible() || settings_->ready()));
}

void NodeView::showEvent(QShowEvent* /*event*/) {
  update_nodes();
}

void NodeView::update_nodes() {
  if (!isVisible()) return;
  notice_->show_text(why_no_nodes());
  std::vector<Node> nodes = session().nodes().value_or(std::vector<Node>());
  QStringList listed;
  for (const Node& node : nodes) listed << node.id << node.name;
  if (std::exchange(listed_, listed) != listed) {
    std::ranges::sort(nodes, {}, [](const Node& node) { return natural_key(node.name); });
    choice_->clear();
    for (const Node& node : nodes) choice_->addItem(node.name, node.id);
  }
  const Node* node = session().find_node(wanted_);
  if (node == nullptr) node = session().find_node(choice_->itemData(0).toString());
  if (const QString id = node != nullptr ? node->id : ""; id != node_) switch_to(id);
  if (node == nullptr) return;
  choice_->setCurrentIndex(choice_->findData(node_));
  QStringList facts{status_cell(*node).text, node->location.isEmpty() ? "" : "location " + node->location,
                    node->error};
  facts.removeAll("");
  state_->setText(facts.join("   "));
}

void NodeView::switch_to(const QString& id) {
  node_ = id;
  fetched_ = false;
  show_detail({NodeDetail{.software_notice = "Fetching the list…"}});
  show_reports({QMap<QString, QString>()});
  settings_->set_node(id);
  fetch();
}

void NodeView::fetch() {
  if (!isVisible() || node_.isEmpty()) return;
  const auto unless_switched = [this](auto receive) {
    ++pending_;
    return [this, receive, node = node_](auto result) {
      --pending_;
      if (node != node_) return;
      fetched_ = true;
      (this->*receive)(std::move(result));
    };
  };
  session().fetch_detail(node_, unless_switched(&NodeView::show_detail));
  if (report_->isVisible()) session().fetch_statistics(node_, unless_switched(&NodeView::show_reports));
  if (settings_->isVisible()) settings_->fetch();
}

void NodeView::show_detail(Result<NodeDetail> result) {
  const bool failed = !result.value && session().access().online();  // else the window reports it
  fault_->show_text(failed ? "No answer about this node: " + result.error + ". Check that its agent runs."
                           : "");
  if (result.value) {
    hardware_.replace(std::move(result.value->hardware));
    health_.replace(std::move(result.value->health));
    software_.replace(std::move(result.value->software));
  }
  no_software_ = result.value ? result.value->software_notice : "The list cannot be fetched: " + result.error;
  show_software_notice();
}

void NodeView::show_reports(Result<QMap<QString, QString>> result) {
  report_->setPlaceholderText(result.value ? "There is no report yet. One follows the first samples."
                                           : "The report cannot be fetched: " + result.error);
  if (!result.value) return;
  const QStringList resources = result.value->keys();
  if (std::exchange(reports_, std::move(*result.value)).keys() != resources) {
    resource_->clear();
    resource_->addItems(resources);
  }
  set_text(*report_, reports_.value(resource_->currentText()));
}

void NodeView::show_software_notice() {
  if (software_.rowCount() == 0) return packages_->show_notice(no_software_);
  packages_->show_notice(packages_->model()->rowCount() == 0 ? "No package matches. Try a part of its name."
                                                             : "");
}

}  // namespace blomers::gui
