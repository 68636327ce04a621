// Reads a device once, to test it or to find out whether there is one.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "subagents/devices/poller.hpp"

namespace blomers::snmp {

struct ProbeResult {
  /// Of each resource that was asked for. One that took too long has failed.
  reports::PerResource<std::optional<reports::Reading>> readings;
  Identity identity;
  bool interrupted = false;  ///< it was stopped before its end, so it says nothing about the device
};

struct ProbeRequest {
  Device device;
  std::vector<reports::Resource> resources;
  std::function<void(ProbeResult)> done;  ///< called exactly once
};

/// No probe takes longer.
constexpr Seconds longest_probe{60};

/// Driven like a Poller. Its socket is closed as soon as it has ended.
class Probe {
 public:
  /// `profiles` must outlive it.
  Probe(ProbeRequest request, std::span<const Profile> profiles, Instant now);
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe();

  pollfd poll_fd() const { return poller_ ? poller_->poll_fd() : pollfd{-1}; }
  Instant due() const { return poller_ ? std::min(poller_->due(), deadline_) : Instant::max(); }
  void step(bool ready, Instant now);

  bool has_ended() const { return !poller_; }

 private:
  struct FirstReading final : subagents::Feed {
    Seconds deliver(reports::Reading delivered, Seconds duration) override;

    std::optional<reports::Reading> reading;
  };

  ProbeRequest request_;
  Instant deadline_;
  reports::PerResource<FirstReading> feeds_;
  std::optional<Poller> poller_;
};

}  // namespace blomers::snmp
