#include "gui/window.hpp"

#include <QApplication>
#include <QStatusBar>
#include <QToolTip>

#include "gui/charts/colours.hpp"
#include "gui/connect_dialog.hpp"
#include "gui/views/site/alerts_view.hpp"
#include "gui/views/site/sites_view.hpp"

namespace blomers::gui {

QStringList Window::view_names() {
  return {"pool", "graphs", "schedule", "node", "sites", "alerts"};
}

Window::Window(Preferences& preferences, const Clock& clock, Seconds period)
    : preferences_(preferences), session_(clock, period), system_palette_(QApplication::palette()) {
  tabs_->setObjectName("views");
  tabs_->setDocumentMode(true);
  auto* const alerts = new AlertsView(context_);
  add_view("pool", "Pool", pool_);
  add_view("graphs", "Graphs", graphs_);
  add_view("node", "Node", node_);
  add_view("sites", "Sites", new SitesView(context_));
  add_view("alerts", "Alerts", alerts);
  add_job_views();
  connect(alerts, &AlertsView::count_changed, this, [this, alerts](int count, bool has_new) {
    tabs_->setTabText(tabs_->indexOf(alerts), count > 0 ? QString("▲ Alerts (%1)").arg(count) : "Alerts");
    if (has_new) QApplication::alert(this);
  });
  pages_->addWidget(make_welcome());
  pages_->addWidget(tabs_);
  setCentralWidget(make_column({problem_, pages_, outcome_}, pages_));
  connection_->setObjectName("connection");
  connection_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  identity_->setObjectName("identity");
  for (QLabel* label : {connection_, identity_}) {
    label->setWordWrap(false);
    label->setIndent(6);
  }
  statusBar()->addWidget(connection_, 1);
  statusBar()->addPermanentWidget(identity_);
  add_file_menu();
  add_view_menu();
  add_job_menu();
  add_help_menu();

  connect(reconnect_, &QPushButton::clicked, this, &Window::ask_to_connect);
  connect(&session_, &Session::access_changed, this, &Window::show_access);
  connect(pool_, &PoolView::node_selected, this, [this](const QString& id) {
    if (!id.isEmpty()) node_->show_node(id);
  });
  connect(dismiss_, &QPushButton::clicked, this, [this] { outcome_->show_text({}); });
  connect(&context_, &ViewContext::reported, outcome_, &Banner::show_text);
  connect(&context_, &ViewContext::view_wanted, this, &Window::show_view);
  connect(&context_, &ViewContext::node_wanted, this, [this](const QString& node) {
    node_->show_node(node);
    show_view("node");
  });
  connect(&context_, &ViewContext::graphs_wanted, this, [this](const QStringList& nodes) {
    graphs_->show_nodes(nodes);
    show_view("graphs");
  });
  resize(1180, 760);
  preferences.restore_layout(*this);
  set_theme(preferences.theme());
  show_access();
}

// Qt would delete the views after the session that they use.
Window::~Window() {
  delete takeCentralWidget();
}

void Window::add_view(const QString& name, const QString& title, View* view) {
  const QStringList earlier = view_names().first(view_names().indexOf(name));
  const auto place =
      std::ranges::count_if(earlier, [this](const QString& other) { return views_.contains(other); });
  tabs_->insertTab(static_cast<int>(place), view, title);
  views_.insert(name, view);
}

QWidget* Window::make_welcome() {
  QLabel* const title = make_label("Connect to your pool");
  QFont large = font();
  large.setPointSizeF(large.pointSizeF() * 1.7);
  title->setFont(large);
  QLabel* const advice = make_label(
      "A scheduler shows every node, the jobs and the plan. It listens on port 7471, and on control.sock in "
      "its state folder, where you can also submit jobs.\n\n"
      "An agent shows its own machine, with no scheduler. It listens on port 7470.\n\n"
      "If neither runs yet, start blomers-agent in a terminal and connect directly to 127.0.0.1:7470.");
  advice->setObjectName("welcome");
  advice->setFixedWidth(fontMetrics().height() * 30);
  QPushButton* const start = make_button("&Connect…");
  connect(start, &QPushButton::clicked, this, &Window::ask_to_connect);
  auto* const page = new QWidget;
  auto* const layout = new QVBoxLayout(page);
  layout->setSpacing(18);
  layout->addStretch(2);
  title->setWordWrap(false);
  for (QWidget* part : std::initializer_list<QWidget*>{title, advice, start})
    layout->addWidget(part, 0, Qt::AlignHCenter);
  advice->setMinimumHeight(advice->heightForWidth(advice->width()));
  layout->addStretch(3);
  return page;
}

void Window::open(const Address& address) {
  session_.open(address);
  preferences_.remember(address);
}

void Window::show_view(const QString& name) {
  tabs_->setCurrentWidget(views_.value(name));
}

void Window::show_nodes(const QStringList& nodes) {
  graphs_->show_nodes(nodes);
  node_->show_node(nodes.value(0));
}

void Window::set_theme(const QString& name) {
  theme_ = theme_names().contains(name) ? name : "system";
  const QPalette palette = name == "light"  ? light_palette()
                           : name == "dark" ? dark_palette()
                                            : system_palette_;
  QApplication::setPalette(palette);
  QToolTip::setPalette(palette);
}

bool Window::ready() const {
  const Access& access = session_.access();
  return access.address.empty() || (access.settled() && access.online() && current_view().ready());
}

View& Window::current_view() const {
  return *static_cast<View*>(tabs_->currentWidget());
}

void Window::closeEvent(QCloseEvent* /*event*/) {
  preferences_.save_layout(*this);
}

void Window::show_access() {
  const Access& access = session_.access();
  const bool chosen = !access.address.empty();
  const QString state = access.online()    ? "● Connected to "
                        : access.settled() ? "✕ No connection to "
                                           : "Connecting to ";
  const QString service = (access.address.agents.size() > 1 ? "" : "the ") + access.address.title();
  pages_->setCurrentIndex(chosen ? 1 : 0);
  const QString lost = access.settled() && !access.online() ? " (no connection)" : "";
  setWindowTitle(chosen ? "Blomers: " + access.address.title() + lost : "Blomers");
  connection_->setText(chosen ? state + service : "Not connected");
  identity_->setText(access.identity());
  const QString problem = access.problem();
  problem_->show_text(problem.isEmpty() && !session_.fault().isEmpty()
                          ? "What you see may be out of date: " + session_.fault()
                          : problem);
}

void Window::ask_to_connect() {
  (new ConnectDialog(this, session_.access().address, [this](const Address& address) {
    open(address);
  }))->open();
}

}  // namespace blomers::gui
