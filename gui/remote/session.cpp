#include "gui/remote/session.hpp"

#include <algorithm>

#include "gui/remote/parse.hpp"
#include "gui/remote/session_thread.hpp"
#include "planner/formats/plans/plan_json.hpp"
#include "wire/profile.hpp"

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
  connect(&poll_timer_, &QTimer::timeout, this, &Session::refresh);
  poll_timer_.start(std::chrono::duration_cast<std::chrono::milliseconds>(period));
}

Session::~Session() = default;

void Session::open(const Address& address) {
  std::vector<wire::Target> targets = targets_of(address);
  ++generation_;
  access_ = {address, std::vector<ConnectionState>(targets.size())};
  nodes_.reset();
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
  if (access_.online()) {
    poll_nodes();
    if (following_schedule_ && !access_.address.direct()) {
      poll_queue();
      poll_search();
    }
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

void Session::poll_queue() {
  if (pending_polls_.contains("queue")) return;
  pending_polls_.insert("queue");
  call<std::vector<QueuedJob>>({}, "jobs.list", {}, read_queue,
                               [this](Result<std::vector<QueuedJob>> result) {
                                 pending_polls_.remove("queue");
                                 if (!result.value) return set_fault(result.error);
                                 jobs_ = std::move(result.value);
                                 Q_EMIT jobs_changed();
                               });
}

void Session::poll_search() {
  if (pending_polls_.contains("plan")) return;
  pending_polls_.insert("plan");
  call<Search>({}, "schedule.status", {}, read_search, [this](Result<Search> status) {
    pending_polls_.remove("plan");
    if (!status.value) return set_fault(status.error);
    search_ = std::move(*status.value);
    Q_EMIT search_changed();
    if (search_.revision != plan_revision_) poll_plan(search_.revision);
  });
}

// Ended tasks are fetched first, so that one which ends in between is briefly missing, never shown twice.
void Session::poll_plan(qint64 revision) {
  constexpr double day = 86400;
  constexpr int most_ended_tasks = 5000;
  pending_polls_.insert("plan");
  const Json recent{{"since", now() - day}, {"limit", most_ended_tasks}};
  call<SharedPast>({}, "schedule.past", recent, read_past, [this, revision](const Result<SharedPast>& past) {
    const auto read = [](const Json& result) {
      return std::make_shared<const model::PlanRecord>(formats::plan_from_json(result));
    };
    call<SharedPlan>({}, "schedule.get", {}, read, [this, revision, past](Result<SharedPlan> plan) {
      pending_polls_.remove("plan");
      if (!plan.value) return set_fault(plan.error);
      plan_ = std::move(*plan.value);
      past_ = past.value.value_or(nullptr);
      plan_revision_ = revision;
      Q_EMIT plan_changed();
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
