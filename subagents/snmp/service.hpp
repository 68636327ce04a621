// The thread that owns Net-SNMP: it serves this node through AgentX, and polls devices.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "reports/event.hpp"
#include "reports/latest.hpp"
#include "subagents/devices/probe.hpp"
#include "subagents/polling/control.hpp"
#include "subagents/polling/feed.hpp"

namespace blomers::snmp {

struct PolledDevice {
  Device device;
  subagents::Feeds feeds;
};

/// Whatever is pointed to must outlive the service, and is called from its thread.
struct ServiceOptions {
  std::string agentx;  ///< snmpd's socket: PATH, unix:PATH or tcp:ADDRESS:PORT; empty for none
  // For AgentX:
  std::string node;                          ///< its name
  std::vector<reports::Resource> resources;  ///< that this process serves, even while they are disabled
  const reports::LatestReports* latest = nullptr;
  subagents::Control* control = nullptr;

  std::vector<PolledDevice> devices;
  std::vector<Profile> profiles;  ///< the user's
};

/// Net-SNMP keeps global state, so a process has one at a time. No call waits for the network.
class Service {
 public:
  /// Throws an InputError for a bad name of a socket or address of a device.
  explicit Service(ServiceOptions options);
  ~Service();

  /// Sends a notification through snmpd. From any thread.
  void notify(reports::Event event);

  /// Polls every device now, since the interval has changed. From any thread.
  void resample();

  /// Starts to poll another device, whose address is valid. From any thread.
  void add(PolledDevice polled);
  /// When this returns, the feeds of the device of that name are no longer used. From another thread than
  /// the service's.
  void remove(const std::string& name);

  /// Reads a device, whose address is valid, once. From any thread.
  void probe(ProbeRequest request);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace blomers::snmp
