#include "gui/window.hpp"

#include <QApplication>
#include <QFileInfo>
#include <QStatusBar>
#include <QToolTip>

#include "core/error.hpp"
#include "gui/charts/colours.hpp"
#include "gui/connect_dialog.hpp"
#include "gui/requests/local_requests.hpp"
#include "gui/views/pool/node_actions.hpp"
#include "gui/views/site/alert_actions.hpp"
#include "gui/views/site/alerts_view.hpp"
#include "gui/views/site/devices_view.hpp"
#include "gui/views/site/sites_view.hpp"
#include "gui/views/site/usage_view.hpp"

namespace blomers::gui {

QStringList Window::view_names() {
  return {"overview", "pool", "node", "graphs", "jobs", "schedule", "usage", "alerts", "devices", "sites"};
}

Window::Window(Preferences& preferences, const Clock& clock, Seconds period)
    : preferences_(preferences), session_(clock, period), system_palette_(QApplication::palette()) {
  add_views();
  pages_->addWidget(make_welcome());
  pages_->addWidget(tabs_);
  setCentralWidget(make_column({problem_, pages_, outcome_}, pages_));
  make_status_bar();
  add_file_menu();
  add_view_menu();
  add_job_menu();
  add_pool_menu();
  add_help_menu();

  outcome_timer_.setSingleShot(true);
  connect(&outcome_timer_, &QTimer::timeout, dismiss_, &QPushButton::click);
  connect(dismiss_, &QPushButton::clicked, this, [this] { show_outcome({}, Tone::plain); });
  connect(&context_, &ViewContext::reported, this, &Window::show_outcome);
  connect(reconnect_, &QPushButton::clicked, this, &Window::ask_to_connect);
  connect(&session_, &Session::opened, dismiss_, &QPushButton::click);
  connect(&session_, &Session::access_changed, this, &Window::show_access);
  connect(&session_, &Session::service_changed, this, &Window::show_service);
  connect(&session_, &Session::ticked, this, &Window::try_candidates);
  resize(1180, 760);
  preferences.restore_layout(*this);
  show_view("overview");
  visited_ = {overview_};
  back_->setEnabled(false);
  set_theme(preferences.theme());
  show_access();
}

// Qt would delete the views after the session that they use.
Window::~Window() {
  delete takeCentralWidget();
}

void Window::add_views() {
  auto* const alerts = new AlertsView(context_);
  add_view("overview", "Overview", overview_);
  add_view("pool", "Pool", pool_);
  add_view("node", "Node", node_);
  add_view("graphs", "Graphs", graphs_);
  add_view("usage", "Usage", new UsageView(context_));
  add_view("alerts", "Alerts", alerts);
  add_view("devices", "Devices", new DevicesView(context_));
  add_view("sites", "Sites", new SitesView(context_));
  add_job_views();
  tabs_->setObjectName("views");
  tabs_->setDocumentMode(true);
  back_->setFlat(true);
  back_->setFocusPolicy(Qt::NoFocus);
  tabs_->setCornerWidget(back_, Qt::TopRightCorner);

  connect(back_, &QPushButton::clicked, this, &Window::go_back);
  connect(tabs_, &QTabWidget::currentChanged, this, [this] {
    constexpr qsizetype most_remembered = 50;
    if (visited_.isEmpty() || visited_.back() != tabs_->currentWidget()) visited_ << tabs_->currentWidget();
    if (visited_.size() > most_remembered) visited_.removeFirst();
    back_->setEnabled(visited_.size() > 1);
  });
  connect(alerts, &AlertsView::count_changed, this, [this, alerts](int count, bool has_new) {
    tabs_->setTabText(tabs_->indexOf(alerts), count > 0 ? QString("▲ Alerts (%1)").arg(count) : "Alerts");
    if (has_new) QApplication::alert(this);
  });
  connect(overview_, &Overview::gauge_wanted, this, [this](int index) {
    pool_->show_gauge(index);
    show_view("pool");
  });
  connect(overview_, &Overview::alert_menu_wanted, this,
          [this](QMenu* menu, qint64 alert) { add_alert_menu(*menu, context_, alert); });
  connect(pool_, &PoolView::node_selected, this, [this](const QString& id) {
    if (!id.isEmpty()) node_->show_node(id);
  });
  connect(&context_, &ViewContext::view_wanted, this, &Window::show_view);
  connect(&context_, &ViewContext::node_wanted, this, [this](const QString& node) {
    if (session_.find_node(node) == nullptr)
      return show_outcome(node + " is not in the pool.", Tone::warning);
    node_->show_node(node);
    show_view("node");
  });
  connect(&context_, &ViewContext::graphs_wanted, this, [this](const QStringList& nodes) {
    graphs_->show_nodes(nodes);
    show_view("graphs");
  });
  connect(&context_, &ViewContext::node_menu_wanted, this,
          [this](QMenu* menu, const QString& node) { add_node_menu(*menu, context_, node); });
}

void Window::make_status_bar() {
  connection_->setObjectName("connection");
  connection_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  standby_->setObjectName("standby");
  identity_->setObjectName("identity");
  for (QLabel* label : {connection_, standby_, identity_}) {
    label->setWordWrap(false);
    label->setIndent(6);
  }
  sign_in_->setToolTip("Connect to the scheduler's socket, where it knows who you are");
  sign_in_->setFlat(true);
  statusBar()->addWidget(connection_, 1);
  for (QWidget* part : std::initializer_list<QWidget*>{standby_, identity_, sign_in_})
    statusBar()->addPermanentWidget(part);
  connect(sign_in_, &QPushButton::clicked, this, [this] { open({session_.service().control_socket}); });
}

void Window::go_back() {
  if (visited_.size() < 2) return;
  visited_.removeLast();
  tabs_->setCurrentWidget(visited_.back());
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
      "Neither was found on this machine. If you start one here, this window will notice it.");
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

void Window::look_for(std::vector<Address> candidates) {
  candidates_ = std::move(candidates);
  try_candidates();
}

// What is found is not remembered, so that the next start finds a scheduler that was added meanwhile.
void Window::try_candidates() {
  if (!session_.access().address.empty() || candidates_.empty() || std::exchange(looking_, true)) return;
  find_service(session_, candidates_, [this](const Result<Address>& found) {
    looking_ = false;
    if (!found.value || found.value->empty()) return;
    try {
      session_.open(*found.value);
    } catch (const Error& fault) {
      return show_outcome(to_qt(fault.what()), Tone::bad);
    }
    if (found.value->direct())
      show_outcome(
          "No scheduler was found, so this shows the agent on this machine. File > Connect opens a pool.",
          Tone::plain);
  });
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
  if (access.address.empty()) return !looking_;
  return access.settled() && access.online() && current_view().ready();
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
  show_service();
}

void Window::show_service() {
  const Access& access = session_.access();
  const Standby standby = access.online() ? session_.service().standby : Standby();
  const QString sign = standby.state == Standby::State::at_risk   ? "▲ "
                       : standby.state == Standby::State::in_step ? "● "
                                                                  : "";
  standby_->setText(sign + standby.summary);
  standby_->setToolTip(plain_tooltip(standby.detail));
  sign_in_->setVisible(access.online() && access.user().isEmpty() && access.address.is_loopback() &&
                       QFileInfo(session_.service().control_socket).isWritable());
}

// Good news goes by itself.
void Window::show_outcome(const QString& text, Tone tone) {
  outcome_->show_text(text, tone);
  tone == Tone::good ? outcome_timer_.start(std::chrono::seconds{15}) : outcome_timer_.stop();
}

void Window::ask_to_connect() {
  Address suggested = session_.access().address;
  if (suggested.empty() && !candidates_.empty() && candidates_.front().server.startsWith('/'))
    suggested = candidates_.front();
  if (!sign_in_->isHidden()) suggested = {session_.service().control_socket};
  (new ConnectDialog(this, suggested, [this](const Address& address) { open(address); }))->open();
}

}  // namespace blomers::gui
