#include "scheduler/service/service.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "db/history/file_name.hpp"
#include "db/scheduler/schema.hpp"
#include "db/scheduler/state_files.hpp"
#include "scheduler/execution/methods/agent_methods.hpp"
#include "scheduler/execution/methods/dispatch_methods.hpp"
#include "scheduler/nodes/methods/device_methods.hpp"
#include "scheduler/service/metrics.hpp"
#include "scheduler/usage/usage_report.hpp"

namespace blomers::service {
namespace {

db::Database open_database(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / db::scheduler_file_name;
  // SQLite would open it for reading alone, without a word.
  if (::access(file.c_str(), W_OK) != 0 && errno != ENOENT) throw_errno("cannot write " + file.string());
  try {
    return {file, db::scheduler_schema(), db::Durability::each_commit};
  } catch (const db::StoreError& error) {
    if (error.fault() != db::StoreFault::damaged) throw;
    throw Error(
        fmt::format("{}. Nothing was changed. To put a backup in its place, use \"blomers restore\". To "
                    "start again with no "
                    "jobs, tokens or enrolled nodes, move the folder {} away and keep it",
                    error.what(), folder.string()));
  }
}

/// A private scheduler has no agents, and a standby's own hears none.
bool keeps_history(const Settings& settings, Service::Mode mode) {
  return !settings.has_one_user && mode != Service::Mode::read_only;
}

Json history_state(const history::StoreHealth& health) {
  Json state{{"status", health.error.empty() ? "ok" : "failed"}, {"bytes", health.size.count}};
  if (!health.error.empty()) state["error"] = health.error;
  if (!health.loss.empty()) state["loss"] = health.loss;
  return state;
}

}  // namespace

Service::Service(wire::EventLoop& loop, const Clock& clock, Settings settings, Mode mode)
    : clock_(clock),
      executor_(wire::make_executor(loop, clock)),
      settings_(std::move(settings)),
      folder_lock_(mode == Mode::embedded ? claim_state_folder(settings_.state_dir) : FileDescriptor()),
      database_(open_database(settings_.state_dir)),
      map_(database_),
      grants_(database_),
      commits_(*executor_, database_),
      authority_(clock, grants_),
      access_control_(clock, grants_.all(), settings_.access),
      pool_(loop, clock, map_, settings_.stale_after,
            [this](nodes::Change change) { planning_.pool_changed(change); }),
      outside_load_(loop, clock, database_, commits_, pool_),
      jobs_(*executor_, database_, commits_,
            [this](PersistentQueue::Event event) { planning_.jobs_changed(event); }),
      planning_(*executor_, jobs_, pool_, settings_.planning),
      admission_(*executor_, database_, commits_, jobs_, planning_),
      execution_(*executor_, jobs_, planning_, pool_, !settings_.has_one_user),
      owner_links_(loop, clock, pool_),
      job_methods_(methods_, loop, clock, jobs_, planning_, pool_, admission_, execution_),
      run_time_learning_(*executor_, database_, commits_, pool_, jobs_, execution_),
      speed_tests_(loop, pool_, run_time_learning_.speeds()),
      accounting_(*executor_, database_, jobs_, planning_, pool_, execution_),
      plan_methods_(methods_, clock, planning_),
      alerting_(methods_, loop, clock, database_, commits_, pool_, jobs_, execution_.attempts(),
                settings_.alerts),
      access_methods_(methods_, clock, database_, commits_, authority_, access_control_,
                      {.joined = [this](const std::string& key) { node_methods_.restore_nodes_of(key); },
                       .revoked = [this](const std::string& key) { node_methods_.disconnect_agent(key); },
                       .rotated =
                           [this] {
                             renew_certificate();
                             pool_.links().announce_rotation();
                           }}),
      history_copy_(loop, clock, pool_, settings_.state_dir / db::history_file_name,
                    keeps_history(settings_, mode)),
      pool_history_(methods_, loop, clock, pool_, history_copy_, keeps_history(settings_, mode)),
      agent_changes_(loop, clock, database_, commits_, pool_),
      node_methods_(methods_, map_, commits_, pool_, access_control_, access_methods_, agent_changes_,
                    history_copy_),
      federation_adapter_(*executor_, jobs_, planning_, pool_),
      server_(loop, {&methods_,
                     [this](const wire::Credentials& credentials) {
                       return access_control_.authenticate(credentials);
                     }}),
      maintenance_timer_(loop, [this] { do_maintenance(); }) {
  add_own_methods();
  if (mode == Mode::read_only) {
    database_.execute("PRAGMA query_only = ON");
    commits_.drop_all();
    alerting_.freeze();
    loop.output_gate().hold_until(1);  // for ever: other sites must not hear from it
    start_federation(loop);
    settings_.agents.clear();
    apply_pool_settings();
    return;
  }
  notice_restore();
  announcer_.configure(settings_.announcements, settings_.site);
  job_methods_.check_jobs_with([this](const model::Job& job) { announcer_.check(job); });
  add_device_methods(methods_, pool_, agent_changes_);
  add_dispatch_methods(methods_, execution_);
  watch_agents_tasks(pool_.links(), execution_, owner_links_, [this](const std::string& address) {
    return authority_.secret_for("tasks " + address);
  });
  do_maintenance();
  server_.listen(control_socket());
  if (settings_.listen) bound_ = server_.listen(*settings_.listen);
  start_federation(loop);
  apply_pool_settings();
  for (const std::string& address : map_.agents())
    pool_.links().dial({wire::Endpoint::parse(address, wire::agent_port)});
}

void Service::reconfigure(Settings settings) {
  settings_ = std::move(settings);
  access_control_.configure(settings_.access);
  planning_.configure(settings_.planning);
  alerting_.configure(settings_.alerts);
  announcer_.configure(settings_.announcements, settings_.site);
  federation_->configure(settings_.community);
  apply_pool_settings();
  do_maintenance();
  commits_.commit({.write = [this] {
    db::AuditLog(database_).append({clock_.utc(), "", "", "settings.reload", "scheduler"});
  }});
}

wire::Endpoint Service::control_socket() const {
  return wire::Endpoint::unix_socket(settings_.state_dir / wire::control_socket_name);
}

void Service::notice_restore() {
  const std::filesystem::path file = settings_.state_dir / db::backup_time_file_name;
  if (!std::filesystem::exists(file)) return;
  const Timestamp made = db::read_backup_time(settings_.state_dir).value_or(Timestamp{});
  jobs_.note_restore(made);
  std::filesystem::remove(file);
  log::warning(
      "this state is a backup of {}: jobs submitted since are lost, and tasks that have run since may run "
      "again",
      format_local_time(made));
}

void Service::apply_pool_settings() {
  pool_.links().set_stale_after(settings_.stale_after);
  pool_.set_file(settings_.pool);
  history_copy_.configure({settings_.keep_history, settings_.history_size});
  jobs_.limits().configure(settings_.limits,
                           settings_.pool ? settings_.pool->quotas : std::vector<model::Quota>{});
  execution_.set_hides_gpus(settings_.limits.hide_gpus);
  pool_.set_ceiling(settings_.prediction.ceiling);
  execution_.enforce_requests(settings_.enforce_requests);
  outside_load_.configure(settings_.prediction);
  run_time_learning_.configure(settings_.prediction);
  for (const wire::Endpoint& agent : settings_.agents) pool_.links().dial({agent});
  commits_.commit({.write = [this] {
    for (const wire::Endpoint& agent : settings_.agents) map_.add_agent(agent.to_string());
  }});
}

void Service::start_federation(wire::EventLoop& loop) {
  federation::Contact self{.name = settings_.site.empty() ? host_name() : settings_.site,
                           .socket = control_socket().path};
  if (bound_ && !bound_->is_unix()) self.address = wire::Endpoint{public_host(), bound_->port}.to_string();
  federation_ = federation::start_federation(methods_, loop, clock_, database_, commits_, access_control_,
                                             federation_adapter_, std::move(self), settings_.community);
  job_methods_.set_remote_jobs(federation_->remote_jobs());
}

void Service::add_own_methods() {
  methods_.set_identity_hint(fmt::format("; use the socket (--server {}) or a token", control_socket().path));
  methods_.add("service.info", wire::Role::reader, "", [this](const wire::Call& call) {
    Json info{{"version", product_version()},
              {"time", unix_seconds(clock_.utc())},
              {"site", settings_.site},
              {"control_socket", control_socket().path},
              {"authority", authority_.certificate()},
              {"state", {{"status", commits_.fault().empty() ? "ok" : "failed"}}}};
    if (!commits_.fault().empty()) info["state"]["error"] = commits_.fault();
    info["history"] = history_state(history_copy_.health());
    for (const auto& [id, cause] : jobs_.unreadable()) info["unreadable_jobs"].push_back(id);
    if (bound_ && !bound_->is_unix()) {
      info["listen"] = bound_->to_string();
      info["address"] = wire::Endpoint{public_host(), bound_->port}.to_string();
    }
    call.reply(info);
  });
  methods_.add("usage.get", wire::Role::reader, "since until by user node", [this](const wire::Call& call) {
    call.reply(usage_report(accounting_, call.caller(), call.params(), clock_.utc()));
  });
  methods_.add_page("/healthz", wire::Role::unprivileged, [this] {
    return commits_.fault().empty()
               ? http::Response{.body = "ok\n"}
               : http::Response{.status = 503, .body = "the journal cannot be written\n"};
  });
  methods_.add_slow_page("/metrics", wire::Role::reader, std::bind_front(&Service::send_metrics, this));
}

void Service::send_metrics(const wire::Methods::SendPage& send) {
  reports::PrometheusPage page = own_metrics(pool_.registry(), jobs_.queue(), planning_,
                                             server_.connection_count(), commits_.fault().empty());
  add_alert_metrics(page, alerting_.firing());
  add_history_metrics(page, history_copy_);
  add_pool_use(page, pool_history_.now());
  if (settings_.node_metrics) return node_metrics_.send_with_nodes(std::move(page), send);
  send({200, std::string(reports::PrometheusPage::content_type), page.take_text()});
}

void Service::renew_certificate() {
  // It is made anew at each maintenance, and lasts long enough to outlive a suspend.
  server_.use_tls(
      authority_.scheduler_context("localhost 127.0.0.1 ::1 " + public_host(), Seconds{90 * 86400}));
}

void Service::prune_audit_log() {
  const auto more = std::make_shared<bool>(false);
  commits_.commit(
      {.write = [this, more] { *more = db::AuditLog(database_).prune(clock_.utc() - settings_.keep_audit); },
       .committed =
           [this, more] {
             if (*more) executor_->post([this] { prune_audit_log(); });
           }});
}

void Service::do_maintenance() {
  renew_certificate();
  accounting_.compact();
  jobs_.prune(clock_.utc() - settings_.keep_jobs);
  prune_audit_log();
  maintenance_timer_.start(std::min(settings_.keep_jobs, Seconds{3600}));
}

std::string Service::public_host() const {
  if (!settings_.public_host.empty()) return settings_.public_host;
  const std::string host = settings_.listen ? settings_.listen->host : "localhost";
  return host == "0.0.0.0" || host == "::" ? host_name() : host;
}

}  // namespace blomers::service
