// The running agent: connects its subagents to the history and to the socket.
#pragma once

#include "subagents/service/methods.hpp"
#include "subagents/service/state_folder.hpp"
#include "subagents/service/uplink.hpp"
#include "wire/server.hpp"

namespace blomers::agent {

class Agent final : private subagents::ReportSink {
 public:
  /// Starts sampling, and listens once the first reports are in. `configuration` must outlive it.
  explicit Agent(Configuration& configuration);

  /// Serves until SIGINT or SIGTERM. SIGHUP reloads the settings and the membership.
  void run();

 private:
  void follow_settings();
  void reload();
  bool take_new_id();

  void reported(const reports::NodeIdentity& node, const reports::SharedReport& report) override;
  void measured(const reports::NodeIdentity& node, reports::Resource resource,
                const reports::Row& row) override;
  void summarised(const reports::NodeIdentity& node,
                  std::shared_ptr<const reports::StatisticalReport> report) override;
  void happened(const reports::NodeIdentity& node, const reports::Event& event) override;

  // Each part is stopped before those above it, which it uses.
  Configuration& configuration_;
  StateFolder state_;
  wire::EventLoop loop_;
  Archive archive_;
  Subscribers subscribers_{loop_};
  Deployer deployer_;
  wire::Methods methods_;
  wire::Server server_;
  Uplink uplink_;
  wire::Timer saving_;
  wire::Timer round_;
};

}  // namespace blomers::agent
