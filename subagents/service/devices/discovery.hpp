// Probes a part of a range of addresses for SNMP devices, one address at a time and at a bounded rate.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "subagents/devices/address_range.hpp"
#include "subagents/devices/probe.hpp"
#include "wire/call.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::agent {

/// Starts a probe, and calls its `done` later, on the loop's thread.
using StartProbe = std::function<void(snmp::ProbeRequest)>;

/// Answers one call of "devices.discover". It must live until it `has_ended`, or the loop has.
class Discovery {
 public:
  /// What the agent has already.
  struct Known {
    std::string own_name;
    std::vector<snmp::Device> devices;
    std::set<std::string> names;
  };

  /// Throws an InputError for bad parameters, before anything is sent.
  Discovery(wire::EventLoop& loop, wire::Call call, StartProbe start_probe, Known known);

  bool has_ended() const { return next_ == end_ && awaited_ == 0; }

 private:
  std::string address_at(std::size_t position) const;
  void probe_next();
  void take(std::size_t position, snmp::ProbeResult result);
  void reply();

  wire::Call call_;
  StartProbe start_probe_;
  Known known_;
  snmp::AddressRange range_;
  int port_;
  snmp::Device login_;
  Seconds spacing_{};
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  std::size_t awaited_ = 0;
  std::map<std::size_t, snmp::ProbeResult> answered_;  ///< by position in the range
  bool interrupted_ = false;
  wire::Timer timer_;
};

}  // namespace blomers::agent
