// The running agent: connects its subagents to the history and to the socket.
#pragma once

#include "subagents/service/device_methods.hpp"
#include "subagents/service/enrolment/scheduler_link.hpp"
#include "subagents/service/methods.hpp"
#include "subagents/service/speed_method.hpp"
#include "subagents/service/state_folder.hpp"
#include "subagents/tasks/owner_methods.hpp"
#include "wire/server.hpp"

namespace blomers::agent {

class Agent final : private subagents::ReportSink {
 public:
  /// Starts sampling, and listens once the first reports are in. `configuration` must outlive it.
  explicit Agent(Configuration& configuration);

  /// Serves until SIGINT or SIGTERM. SIGHUP reloads the settings and the membership.
  void run();

 private:
  void apply_configuration();
  void keep_house();
  void reload();
  bool take_new_id();

  void on_report(const reports::NodeIdentity& node, const reports::SharedReport& report) override;
  void on_row(const reports::NodeIdentity& node, reports::Resource resource,
              const reports::Row& row) override;
  void on_statistics(const reports::NodeIdentity& node,
                     std::shared_ptr<const reports::StatisticalReport> report) override;
  void on_event(const reports::NodeIdentity& node, const reports::Event& event) override;

  // Each part is stopped before those above it, which it uses.
  Configuration& configuration_;
  StateFolder state_;
  wire::EventLoop loop_;
  HistoryWorker history_worker_;
  Subscribers subscribers_{loop_};
  Deployer deployer_;
  wire::Methods methods_;
  DeviceMethods devices_{loop_, methods_, deployer_, configuration_};
  SpeedMethod speed_;
  TaskMethods tasks_;
  OwnerMethods owner_;
  wire::Server server_;
  SchedulerLink scheduler_link_;
  wire::Timer saving_;
  wire::Timer housekeeping_;
};

}  // namespace blomers::agent
