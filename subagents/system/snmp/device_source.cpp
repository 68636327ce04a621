// Reads a device's name, location and uptime from SNMPv2-MIB and HOST-RESOURCES-MIB.
#include <cmath>
#include <utility>

#include "subagents/smi/device_source.hpp"

namespace blomers::snmp {
namespace {

struct SystemObjects {
  Oid agent_uptime = mib2_oid({1, 3, 0});             // sysUpTime
  Oid name = mib2_oid({1, 5, 0});                     // sysName
  Oid location = mib2_oid({1, 6, 0});                 // sysLocation
  Oid host_uptime = mib2_oid({25, 1, 1, 0});          // hrSystemUptime
  Oid engine_time{1, 3, 6, 1, 6, 3, 10, 2, 1, 3, 0};  // snmpEngineTime, in seconds
};

std::optional<Seconds> read_uptime(const Answers& answers) {
  const SystemObjects objects;
  // Windows counts hrSystemUptime in milliseconds, so it wraps after 50 days.
  const bool is_windows = is_within(answers.value(sys_object_id()).oid, {1, 3, 6, 1, 4, 1, 311, 1, 1, 3});
  reports::Count ticks = answers.number(objects.host_uptime);
  if (ticks.value_or(0) == 0 || is_windows) ticks = answers.number(objects.agent_uptime);
  if (!ticks) return std::nullopt;
  const Seconds uptime{static_cast<double>(*ticks) / 100};

  // Ticks wrap after 497 days. The engine's time tells how often, if it started at the boot.
  constexpr Seconds wrap{0x1p32 / 100};
  const Seconds engine{static_cast<double>(answers.number(objects.engine_time).value_or(0))};
  const Seconds unwrapped = uptime + wrap * std::round((engine - uptime) / wrap);
  return unwrapped > uptime && std::chrono::abs(unwrapped - engine) < std::chrono::hours{1} ? unwrapped
                                                                                            : uptime;
}

class SystemDeviceSource final : public DeviceSource {
 public:
  Query query() const override {
    const SystemObjects objects;
    return {{sys_descr(), sys_object_id(), objects.agent_uptime, objects.name, objects.location,
             objects.host_uptime, objects.engine_time}};
  }

  reports::Reading read(const Answers& answers, Instant /*now*/) override {
    const SystemObjects objects;
    reports::System system{answers.text(objects.name), answers.text(objects.location), read_uptime(answers)};
    if (system.host_name.empty() && system.location.empty() && !system.uptime)
      return missing_objects("sysName or sysUpTime");
    return {std::move(system)};
  }
};

}  // namespace

std::unique_ptr<DeviceSource> make_system_device_source() {
  return std::make_unique<SystemDeviceSource>();
}

}  // namespace blomers::snmp
