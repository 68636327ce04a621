// Rates from a device's counters, which snmpd caches and a reboot resets.
#pragma once

#include <optional>
#include <vector>

#include "reports/counter.hpp"
#include "subagents/smi/answers.hpp"

namespace blomers::snmp {

/// snmpd refreshes its counters every 3 s, so closer readings would give false zeros and spikes. A rate
/// is therefore taken over about 9 s or more, and repeated until the next is due.
class CachedCounter {
 public:
  /// A `value` that is no counter gives no rate.
  std::optional<double> rate(const Value& value, Instant now);
  /// The same, of a counter of bytes.
  std::optional<BytesPerSecond> throughput(const Value& value, Instant now);

 private:
  Counter counter_;
  Type type_ = Type::null;
  Instant taken_;
  std::optional<double> rate_;
};

/// Notices reboots by the host's uptime. A device that shows only its agent's uptime is taken to have
/// rebooted when its agent restarts, which costs one rate and never gives a wrong one.
class RebootDetector {
 public:
  static std::vector<Oid> instances();

  /// Since the previous call.
  bool rebooted(const Answers& answers, Instant now);

 private:
  std::optional<std::uint32_t> uptime_;  ///< hundredths of a second, which wrap after 497 days
  Instant taken_;
};

}  // namespace blomers::snmp
