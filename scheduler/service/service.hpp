// A whole scheduler on one event loop: its parts, wired together.
#pragma once

#include "scheduler/access/access_methods.hpp"
#include "scheduler/alerts/alerting.hpp"
#include "scheduler/alerts/announcer.hpp"
#include "scheduler/execution/methods/owner_links.hpp"
#include "scheduler/history/node_metrics.hpp"
#include "scheduler/history/pool_history.hpp"
#include "scheduler/nodes/methods/node_methods.hpp"
#include "scheduler/prediction/outside_load.hpp"
#include "scheduler/prediction/run_time_learning.hpp"
#include "scheduler/prediction/speed_tests.hpp"
#include "scheduler/queue/methods/job_methods.hpp"
#include "scheduler/queue/methods/plan_methods.hpp"
#include "scheduler/service/federation_adapter.hpp"
#include "scheduler/service/settings.hpp"
#include "scheduler/usage/accounting.hpp"
#include "wire/server.hpp"

namespace blomers::service {

/// The loop must not run again once this is destroyed.
class Service {
 public:
  enum class Mode {
    embedded,   ///< it claims the state folder itself
    primary,    ///< its caller has claimed the folder
    read_only,  ///< likewise; for a standby with no primary: it listens nowhere, and changes nothing
  };

  /// Restores what is stored in the state folder, and listens. Throws an Error.
  Service(wire::EventLoop& loop, const Clock& clock, Settings settings, Mode mode = Mode::embedded);

  /// The address and the state folder must be the same as before.
  void reconfigure(Settings settings);

  wire::Endpoint control_socket() const;
  /// With its real port; nothing if it listens only on its socket.
  const std::optional<wire::Endpoint>& bound() const { return bound_; }
  db::Database& database() { return database_; }
  GroupCommit& commits() { return commits_; }
  const CertificateAuthority& authority() const { return authority_; }
  AccessControl& access_control() { return access_control_; }
  wire::Methods& methods() { return methods_; }
  nodes::LivePool& pool() { return pool_; }
  PersistentQueue& jobs() { return jobs_; }
  Alerting& alerting() { return alerting_; }
  Announcer& announcer() { return announcer_; }

 private:
  void notice_restore();
  void apply_pool_settings();
  void add_own_methods();
  void send_metrics(const wire::Methods::SendPage& send);
  void start_federation(wire::EventLoop& loop);
  void renew_certificate();
  void prune_audit_log();
  void do_maintenance();
  std::string public_host() const;

  const Clock& clock_;
  std::unique_ptr<wire::Executor> executor_;
  Settings settings_;
  FileDescriptor folder_lock_;
  db::Database database_;
  db::NetworkMap map_;
  db::GrantStore grants_;
  GroupCommit commits_;
  CertificateAuthority authority_;
  AccessControl access_control_;
  wire::Methods methods_;
  nodes::LivePool pool_;
  OutsideLoad outside_load_;
  PersistentQueue jobs_;
  Planning planning_;
  Admission admission_;
  TaskExecution execution_;
  OwnerLinks owner_links_;
  JobMethods job_methods_;
  RunTimeLearning run_time_learning_;
  SpeedTests speed_tests_;
  Accounting accounting_;
  PlanMethods plan_methods_;
  Alerting alerting_;
  Announcer announcer_{*executor_, database_, commits_, jobs_};
  AccessMethods access_methods_;
  HistoryCopy history_copy_;
  PoolHistory pool_history_;
  NodeMetrics node_metrics_{pool_};
  AgentChanges agent_changes_;
  NodeMethods node_methods_;
  FederationAdapter federation_adapter_;
  std::unique_ptr<federation::Federation> federation_;  ///< once the address is known
  wire::Server server_;
  std::optional<wire::Endpoint> bound_;
  wire::Timer maintenance_timer_;
};

}  // namespace blomers::service
