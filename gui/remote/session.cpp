#include "gui/remote/session.hpp"

#include <algorithm>
#include <thread>

#include "core/json.hpp"
#include "gui/remote/reading.hpp"
#include "gui/remote/source.hpp"
#include "scheduler/formats/plan_json.hpp"
#include "wire/profile.hpp"

namespace blomers::gui {
namespace {

/// Three questions in turn: which series the node has, their points, and its events.
void gather_history(Source& source, const std::string& node, const std::vector<const Measure*>& measures,
                    Span span, int points, const Reply<NodeHistory>& reply) {
  const Json range{{"from", span.from}, {"to", span.to}};
  const Reply<std::vector<SeriesHistory>> add_events = [=,
                                                        &source](Answer<std::vector<SeriesHistory>> series) {
    if (!series.value) return reply({.error = series.error});
    const auto read = [found = std::move(*series.value)](const Json& result) {
      return NodeHistory{.series = found, .events = read_events(result)};
    };
    source.ask_node(node, "events", range, read_then(read, reply));
  };
  const Reply<QStringList> add_points = [=, &source](const Answer<QStringList>& known) {
    if (!known.value) return reply({.error = known.error});
    Json params = range;
    params["points"] = points;
    for (const QString& name : series_for(measures, *known.value))
      params["series"].push_back(name.toStdString());
    if (!params.contains("series")) return reply({NodeHistory{}});
    source.ask_node(node, "history", params, read_then(read_history, add_events));
  };
  source.ask_node(node, "series.list", Json(), read_then(read_series_names, add_points));
}

Json job_file_params(const JobFile& file) {
  return {{"text", file.text}, {"file", file.name.toStdString()}};
}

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

class Session::NetworkThread {
 public:
  ~NetworkThread() {
    loop_.post([this] {
      source_.reset();
      loop_.stop();
    });
  }

  void open(bool direct, std::vector<wire::Target> targets, Source::OnChange on_change) {
    loop_.post([this, direct, targets = std::move(targets), on_change = std::move(on_change)] {
      source_ = direct ? through_agents(loop_, targets, on_change)
                       : through_scheduler(loop_, targets.front(), on_change);
    });
  }

  void run(std::function<void(Source&)> work) {
    loop_.post([this, work = std::move(work)] {
      if (source_) work(*source_);
    });
  }

 private:
  wire::EventLoop loop_;
  std::unique_ptr<Source> source_;
  std::jthread thread_{[this] { loop_.run(); }};
};

template <class Value>
Reply<Value> Session::on_this_thread(Reply<Value> reply) {
  return [this, asked_in = generation_, reply = std::move(reply)](Answer<Value> answer) {
    auto deliver = [this, asked_in, reply, answer = std::move(answer)]() mutable {
      if (asked_in == generation_) reply(std::move(answer));
    };
    QMetaObject::invokeMethod(this, std::move(deliver), Qt::QueuedConnection);
  };
}

/// Asks the agent of `node`, or without one the scheduler.
template <class Value, class Read>
void Session::ask(const QString& node, const std::string& method, Json params, Read read,
                  Reply<Value> reply) {
  network_->run([id = node.toStdString(), method, params = std::move(params),
                 done = read_then(std::move(read), on_this_thread(std::move(reply)))](Source& source) {
    id.empty() ? source.ask_scheduler(method, params, done) : source.ask_node(id, method, params, done);
  });
}

Session::Session(const Clock& clock, Seconds period)
    : clock_(clock), network_(std::make_unique<NetworkThread>()) {
  connect(&poll_timer_, &QTimer::timeout, this, &Session::refresh);
  poll_timer_.start(std::chrono::duration_cast<std::chrono::milliseconds>(period));
}

Session::~Session() = default;

void Session::open(const Address& address) {
  std::vector<wire::Target> targets = targets_of(address);
  ++generation_;
  access_ = {address, std::vector<PeerState>(targets.size())};
  nodes_.reset();
  jobs_.reset();
  search_ = {};
  plan_.reset();
  past_.reset();
  fault_.clear();
  polls_under_way_.clear();
  const auto deliver = on_this_thread<std::vector<PeerState>>(
      [this](Answer<std::vector<PeerState>> peers) { take_peers(std::move(*peers.value)); });
  network_->open(address.direct(), std::move(targets),
                 [deliver](std::vector<PeerState> peers) { deliver({std::move(peers)}); });
  Q_EMIT opened();
  Q_EMIT access_changed();
  Q_EMIT nodes_changed();
  Q_EMIT jobs_changed();
  Q_EMIT search_changed();
  Q_EMIT plan_changed();
}

void Session::take_peers(std::vector<PeerState> peers) {
  access_.peers = std::move(peers);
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
    for (Node& node : *nodes_) node.mark_stale("there is no connection to the " + access_.address.title());
    Q_EMIT nodes_changed();
  }
  Q_EMIT ticked();
}

void Session::follow_schedule(bool wanted) {
  following_schedule_ = wanted;
  if (wanted) refresh();
}

void Session::poll_nodes() {
  if (polls_under_way_.contains("nodes")) return;
  polls_under_way_.insert("nodes");
  const auto reply =
      on_this_thread<std::vector<Node>>([this, asked = access_.peers](Answer<std::vector<Node>> answer) {
        polls_under_way_.remove("nodes");
        if (asked != access_.peers) return refresh();
        set_fault(answer.error);
        if (!answer.value) return;
        nodes_ = std::move(answer.value);
        Q_EMIT nodes_changed();
      });
  network_->run([reply](Source& source) { source.list_nodes("", reply); });
}

void Session::poll_queue() {
  if (polls_under_way_.contains("queue")) return;
  polls_under_way_.insert("queue");
  ask<std::vector<QueuedJob>>({}, "jobs.list", {}, read_queue, [this](Answer<std::vector<QueuedJob>> answer) {
    polls_under_way_.remove("queue");
    if (!answer.value) return set_fault(answer.error);
    jobs_ = std::move(answer.value);
    Q_EMIT jobs_changed();
  });
}

void Session::poll_search() {
  if (polls_under_way_.contains("plan")) return;
  polls_under_way_.insert("plan");
  ask<Search>({}, "schedule.status", {}, read_search, [this](Answer<Search> status) {
    polls_under_way_.remove("plan");
    if (!status.value) return set_fault(status.error);
    search_ = std::move(*status.value);
    Q_EMIT search_changed();
    if (search_.revision != plan_revision_) poll_plan(search_.revision);
  });
}

// The past comes first, so that a task which ends in between is missed for a moment and never shown twice.
void Session::poll_plan(qint64 revision) {
  constexpr double day = 86400;
  constexpr int most_ended_tasks = 5000;
  polls_under_way_.insert("plan");
  const Json recent{{"since", now() - day}, {"limit", most_ended_tasks}};
  ask<SharedPast>({}, "schedule.past", recent, read_past, [this, revision](const Answer<SharedPast>& past) {
    const auto read = [](const Json& result) {
      return std::make_shared<const model::PlanRecord>(formats::plan_from_json(result));
    };
    ask<SharedPlan>({}, "schedule.get", {}, read, [this, revision, past](Answer<SharedPlan> plan) {
      polls_under_way_.remove("plan");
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

void Session::find_software(const QString& wanted, Reply<QSet<QString>> reply) {
  network_->run([text = wanted.toStdString(), deliver = on_this_thread(std::move(reply))](Source& source) {
    source.list_nodes(text, [deliver](const Answer<std::vector<Node>>& nodes) {
      if (!nodes.value) return deliver({.error = nodes.error});
      QSet<QString> ids;
      for (const Node& node : *nodes.value) ids.insert(node.id);
      deliver({ids});
    });
  });
}

void Session::fetch_detail(const QString& node, Reply<NodeDetail> reply) {
  ask(node, "snapshot", {}, read_detail, std::move(reply));
}

void Session::fetch_statistics(const QString& node, Reply<QMap<QString, QString>> reply) {
  ask(node, "statistics", {{"format", "xml"}}, read_statistics, std::move(reply));
}

void Session::fetch_history(const QString& node, std::vector<const Measure*> measures, Span span, int points,
                            Reply<NodeHistory> reply) {
  network_->run([id = node.toStdString(), measures = std::move(measures), span, points,
                 deliver = on_this_thread(std::move(reply))](Source& source) {
    gather_history(source, id, measures, span, points, deliver);
  });
}

void Session::fetch_settings(const QString& node, Reply<std::vector<Setting>> reply) {
  ask(node, "settings.get", {}, read_settings, std::move(reply));
}

void Session::change_settings(const QString& node, const SettingChanges& changes,
                              Reply<std::vector<Setting>> reply) {
  Json settings = Json::object();
  for (const auto& [key, value] : changes.asKeyValueRange())
    settings[key.toStdString()] = value ? Json(value->toStdString()) : Json();
  ask(node, "settings.set", {{"settings", settings}}, read_settings, std::move(reply));
}

void Session::preview(const JobFile& file, Reply<Preview> reply) {
  ask({}, "plan.preview", job_file_params(file), read_preview, std::move(reply));
}

void Session::submit(const JobFile& file, Reply<QStringList> reply) {
  Json params = job_file_params(file);
  params["key"] = file.key;
  const auto read_names = [](const Json& result) {
    QStringList names;
    for (const Json& job : list_in(result, "jobs")) names << text_in(job, "name");
    return names;
  };
  ask({}, "jobs.submit", std::move(params), read_names, std::move(reply));
}

void Session::change_job(const QString& verb, qint64 job, Reply<QString> reply) {
  const auto read_name = [](const Json& result) { return text_in(result, "name"); };
  ask({}, "jobs." + verb.toStdString(), {{"job", job}}, read_name, std::move(reply));
}

void Session::fetch_runs(qint64 job, Reply<std::vector<TaskRun>> reply) {
  ask({}, "jobs.get", {{"job", job}}, read_runs, std::move(reply));
}

void Session::read_output(const QString& job, const TaskRun& run, Reply<QString> reply) {
  file_readers_.start(
      [job, run, deliver = on_this_thread(std::move(reply))] { deliver({output_of(job, run)}); });
}

void Session::fetch_community(Reply<Community> reply) {
  ask({}, "sites.list", {}, read_community, std::move(reply));
}

void Session::explain(const QString& job, const QString& task, Reply<QString> reply) {
  Json params{{"job", job.toStdString()}};
  if (!task.isEmpty()) params["task"] = task.toStdString();
  ask({}, "jobs.explain", std::move(params), read_explanation, std::move(reply));
}

}  // namespace blomers::gui
