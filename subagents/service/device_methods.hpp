// The agent's methods "devices.*", which add, test, find and remove SNMP devices while it runs.
#pragma once

#include <memory>

#include "subagents/service/deployer.hpp"
#include "subagents/service/devices/discovery.hpp"
#include "subagents/service/settings/configuration.hpp"
#include "wire/methods.hpp"

namespace blomers::agent {

/// What it is given must outlive it.
class DeviceMethods {
 public:
  DeviceMethods(wire::EventLoop& loop, wire::Methods& methods, Deployer& deployer,
                Configuration& configuration);

 private:
  void list(const wire::Call& call) const;
  void add(const wire::Call& call);
  void finish_adding(const wire::Call& call, settings::Section table, const snmp::ProbeResult& result);
  void test(const wire::Call& call);
  void remove(const wire::Call& call);
  void discover(const wire::Call& call);

  const std::string& own_name() const { return deployer_.nodes().front()->identity.name; }
  Json json_of_device(const Node& node) const;
  void start_probe(snmp::ProbeRequest request);
  /// `then` runs on the loop, and what it throws answers the call.
  void probe_for(const wire::Call& call, snmp::Device device, std::vector<reports::Resource> resources,
                 std::function<void(const snmp::ProbeResult&)> then);
  /// Throws an InputError if its name is taken or, unless it `is_named`, if it is polled already.
  void check_is_new(const snmp::Device& device, bool is_named) const;
  const Node& device_called(const std::string& name_or_id) const;
  std::set<std::string> node_names() const;

  wire::EventLoop& loop_;
  Deployer& deployer_;
  Configuration& configuration_;
  int probes_ = 0;  ///< under way, besides a discovery's
  std::unique_ptr<Discovery> discovery_;
};

}  // namespace blomers::agent
