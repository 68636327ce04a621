// A source that reads one resource of one SNMP device. It does no input or output of its own.
#pragma once

#include <memory>
#include <string_view>

#include "reports/report.hpp"
#include "subagents/smi/answers.hpp"

namespace blomers::snmp {

class DeviceSource {
 public:
  virtual ~DeviceSource() = default;

  /// What the next reading needs.
  virtual Query query() const = 0;

  /// `now` is when the answers came.
  virtual reports::Reading read(const Answers& answers, Instant now) = 0;

  /// True if the latest reading lacks its main value only because that takes two samples.
  virtual bool warming_up() const { return false; }

  /// The longest wait after which the next reading is still right.
  virtual Seconds longest_wait() const { return Seconds::max(); }
};

// Each is defined in its resource's folder, in snmp/device_source.cpp.
std::unique_ptr<DeviceSource> make_cpu_device_source();
std::unique_ptr<DeviceSource> make_memory_device_source();
std::unique_ptr<DeviceSource> make_network_device_source();
std::unique_ptr<DeviceSource> make_storage_device_source();
std::unique_ptr<DeviceSource> make_software_device_source();
std::unique_ptr<DeviceSource> make_system_device_source();

/// Two readings of one share agree if they are no further apart than this.
constexpr double agreeing_shares = 0.02;

/// The reading of a device that answers, but not with `objects`.
inline reports::Reading missing_objects(std::string_view objects) {
  return {.status = reports::Status::absent,
          .error = "the device answers but shows no " + std::string(objects) +
                   ": it lacks that MIB, or the view for these credentials hides it"};
}

}  // namespace blomers::snmp
