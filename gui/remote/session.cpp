#include "gui/remote/session.hpp"

#include <algorithm>

#include "gui/remote/parse.hpp"
#include "gui/remote/session_call.hpp"
#include "wire/access/profile.hpp"

namespace blomers::gui {
namespace {

std::vector<wire::Target> targets_of(const Address& address) {
  if (!address.direct())
    return {wire::scheduler_target(address.server.toStdString(), address.token.toStdString())};
  std::vector<wire::Target> targets;
  for (const QString& agent : address.agents) {
    const auto endpoint = wire::Endpoint::parse(agent.toStdString(), wire::agent_port);
    if (std::ranges::count(targets, endpoint, &wire::Target::endpoint) == 0) targets.push_back({endpoint});
  }
  return targets;
}

}  // namespace

Session::Session(const Clock& clock, Seconds period)
    : clock_(clock), network_(std::make_unique<NetworkThread>()) {
  connect(&poll_timer_, &QTimer::timeout, this, &Session::poll);
  poll_timer_.start(std::chrono::duration_cast<std::chrono::milliseconds>(period));
}

Session::~Session() = default;

void Session::open(const Address& address) {
  std::vector<wire::Target> targets = targets_of(address);
  ++generation_;
  access_ = {address, std::vector<ConnectionState>(targets.size())};
  nodes_.reset();
  alerts_.reset();
  alerts_fault_.clear();
  service_ = {};
  jobs_.reset();
  search_ = {};
  plan_.reset();
  past_.reset();
  fault_.clear();
  pending_polls_.clear();
  const auto deliver =
      on_gui_thread<std::vector<ConnectionState>>([this](Result<std::vector<ConnectionState>> connections) {
        update_connections(std::move(connections.value).value());
      });
  network_->open(address.direct(), std::move(targets),
                 [deliver](std::vector<ConnectionState> connections) { deliver({std::move(connections)}); });
  Q_EMIT opened();
  Q_EMIT access_changed();
  Q_EMIT nodes_changed();
  Q_EMIT alerts_changed();
  Q_EMIT service_changed();
  Q_EMIT jobs_changed();
  Q_EMIT search_changed();
  Q_EMIT plan_changed();
}

void Session::update_connections(std::vector<ConnectionState> connections) {
  access_.connections = std::move(connections);
  plan_revision_ = -1;  // a scheduler that has restarted may count from the start again
  fault_.clear();
  Q_EMIT access_changed();
  refresh();
}

void Session::refresh() {
  plan_due_ = {};
  poll();
}

void Session::poll() {
  if (access_.online()) {
    poll_nodes();
    poll_alerts();
    poll_service();
    if (!access_.address.direct() && (following_jobs_ || following_schedule_)) poll_queue();
    if (!access_.address.direct() && following_schedule_) poll_search();
  } else if (nodes_) {
    // Without the scheduler, nothing tells whether a node is down.
    const QString cause = "there is no connection to the " + access_.address.title();
    for (Node& node : *nodes_) access_.address.direct() ? node.mark_down(cause) : node.mark_stale(cause);
    Q_EMIT nodes_changed();
  }
  Q_EMIT ticked();
}

void Session::follow_schedule(bool wanted) {
  following_schedule_ = wanted;
  if (wanted) refresh();
}

void Session::follow_jobs(bool wanted) {
  following_jobs_ = wanted;
  if (wanted) refresh();
}

void Session::poll_nodes() {
  if (pending_polls_.contains("nodes")) return;
  pending_polls_.insert("nodes");
  const auto reply =
      on_gui_thread<std::vector<Node>>([this, asked = access_.connections](Result<std::vector<Node>> result) {
        pending_polls_.remove("nodes");
        if (asked != access_.connections) return refresh();
        set_fault(result.error);
        if (!result.value) return;
        nodes_ = std::move(result.value);
        Q_EMIT nodes_changed();
      });
  network_->run([reply](Source& source) { source.list_nodes("", reply); });
}

void Session::poll_alerts() {
  if (access_.address.direct() || pending_polls_.contains("alerts")) return;
  pending_polls_.insert("alerts");
  call<Alerts>({}, "alerts.list", {}, read_alerts, [this](Result<Alerts> result) {
    pending_polls_.remove("alerts");
    alerts_fault_ = result.error;
    if (result.value) alerts_ = std::move(result.value);
    Q_EMIT alerts_changed();
  });
}

void Session::poll_service() {
  if (access_.address.direct() || pending_polls_.contains("service")) return;
  pending_polls_.insert("service");
  call<ServiceInfo>({}, "service.info", {}, read_service_info, [this](const Result<ServiceInfo>& info) {
    call<Standby>({}, "standby.status", {}, read_standby, [this, info](const Result<Standby>& standby) {
      pending_polls_.remove("service");
      ServiceInfo latest = info.value.value_or(ServiceInfo());
      latest.standby = standby.value.value_or(Standby());
      if (std::exchange(service_, latest) != latest) Q_EMIT service_changed();
    });
  });
}

void Session::set_fault(const QString& fault) {
  if (std::exchange(fault_, fault) != fault) Q_EMIT access_changed();
}

const Node* Session::find_node(const QString& id_or_name) const {
  if (!nodes_) return nullptr;
  auto found = std::ranges::find(*nodes_, id_or_name, &Node::id);
  if (found == nodes_->end()) found = std::ranges::find(*nodes_, id_or_name, &Node::name);
  return found != nodes_->end() ? &*found : nullptr;
}

}  // namespace blomers::gui
