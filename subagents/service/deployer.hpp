// Starts, adjusts and stops the subagents of every node, so that they match the settings.
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "subagents/polling/sampler.hpp"
#include "subagents/processes/hints.hpp"
#include "subagents/service/node.hpp"
#include "subagents/service/settings/settings.hpp"
#include "subagents/snmp/service.hpp"

namespace blomers::agent {

/// For one thread. What it is given must outlive it.
class Deployer {
 public:
  Deployer(std::string node_id, subagents::ReportSink& sink, subagents::Control& control)
      : node_id_(std::move(node_id)), sink_(sink), control_(control) {}

  /// Disturbs only what differs from the previous call. True if nodes or their resources changed.
  bool deploy(const Settings& settings);

  /// Takes effect at the next `deploy`.
  void set_node_id(std::string id) {
    node_id_ = std::move(id);
    deployment_.reset();
  }

  /// Never empty once deployed. Valid until the next `deploy`.
  const Nodes& nodes() const { return nodes_; }

  /// Waits until the first node has a report of each resource, or `limit` has passed.
  void await_first_reports(Seconds limit) const;
  void mark_stale_if_late() const;
  /// Why AgentX is off although it is configured; otherwise empty.
  const std::string& agentx_error() const { return agentx_error_; }

  subagents::ProcessHints& process_hints() const { return *process_hints_; }

  /// Reads a device once, on the SNMP thread.
  void probe(snmp::ProbeRequest request);

  /// Through snmpd, if there is one.
  void notify(const reports::Event& event) const;

 private:
  void add_node(reports::NodeIdentity identity, reports::NodeRole role, std::optional<snmp::Device> device,
                const StartupSettings& startup);
  /// Adds and removes nodes, and leaves the others alone. True if there was a difference.
  bool follow_devices(const Settings& settings);
  bool runs(const Settings& settings, reports::Resource resource) const;
  bool configure(Node& node, const Settings& settings, reports::PerResource<bool>& rescheduled);
  void run_samplers(const Settings& settings, const reports::PerResource<bool>& rescheduled);
  /// Starts it if need be.
  snmp::Service& running_snmp();
  void stop_snmp();
  void stop_polling(const Node& node);

  std::string node_id_;
  subagents::ReportSink& sink_;
  subagents::Control& control_;
  std::optional<Deployment> deployment_;
  subagents::SourceOptions sources_;
  std::shared_ptr<subagents::ProcessHints> process_hints_ = std::make_shared<subagents::ProcessHints>();
  std::string agentx_error_;
  bool has_gpus_ = false;
  std::vector<reports::Resource> resources_;  ///< that this process serves
  std::set<const Node*> polled_;              ///< by `snmp_`
  // Threads come last, so that they stop before what they feed is gone.
  Nodes nodes_;
  reports::PerResource<std::unique_ptr<subagents::Sampler>> samplers_;
  std::unique_ptr<snmp::Service> snmp_;
};

}  // namespace blomers::agent
