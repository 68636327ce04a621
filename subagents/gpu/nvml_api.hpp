// The part of NVIDIA's management library (NVML) that we call, declared here so that building needs no
// header of NVIDIA's. tests/support/nvml/header/ compares it with the real one.
#pragma once

namespace blomers::subagents::nvml {

constexpr const char* library_name = "libnvidia-ml.so.1";

enum class Return : unsigned {  // NOLINT(performance-enum-size): the library's size
  success = 0,
  uninitialized = 1,
  invalid_argument = 2,
  not_supported = 3,
  no_permission = 4,
  not_found = 6,
  insufficient_size = 7,
  driver_not_loaded = 9,
  function_not_found = 13,
  gpu_is_lost = 15,
  reset_required = 16,
  version_mismatch = 18,
  gpu_not_found = 28,
};

struct DeviceHandle;
using Device = DeviceHandle*;

struct Memory {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

/// In percent.
struct Utilization {
  unsigned gpu;
  unsigned memory;
};

struct Process {
  unsigned pid;
  unsigned long long memory;  ///< `not_available` if the driver does not say
  unsigned gpu_instance;
  unsigned compute_instance;
};

constexpr unsigned long long not_available = ~0ULL;
constexpr unsigned text_size = 96;  ///< enough for a name, a UUID or a version
constexpr unsigned die_sensor = 0;
constexpr unsigned mig_enabled = 1;

/// The name of a function of this type.
template <class... Parameters>
struct Function {
  const char* name;
};

constexpr Function<> init{"nvmlInit_v2"};
constexpr Function<> shutdown{"nvmlShutdown"};
constexpr Function<char*, unsigned> driver_version{"nvmlSystemGetDriverVersion"};
constexpr Function<unsigned*> device_count{"nvmlDeviceGetCount_v2"};
constexpr Function<unsigned, Device*> device_by_index{"nvmlDeviceGetHandleByIndex_v2"};
constexpr Function<Device, char*, unsigned> device_name{"nvmlDeviceGetName"};
constexpr Function<Device, char*, unsigned> device_uuid{"nvmlDeviceGetUUID"};
constexpr Function<Device, Memory*> memory_info{"nvmlDeviceGetMemoryInfo"};
constexpr Function<Device, Utilization*> utilization{"nvmlDeviceGetUtilizationRates"};
constexpr Function<Device, unsigned, unsigned*> temperature{"nvmlDeviceGetTemperature"};
constexpr Function<Device, unsigned*> milliwatts{"nvmlDeviceGetPowerUsage"};
constexpr Function<Device, unsigned long long*> millijoules{"nvmlDeviceGetTotalEnergyConsumption"};
constexpr Function<Device, unsigned*, unsigned*> mig_mode{"nvmlDeviceGetMigMode"};
constexpr Function<Device, unsigned*> most_mig_devices{"nvmlDeviceGetMaxMigDeviceCount"};
constexpr Function<Device, unsigned, Device*> mig_device{"nvmlDeviceGetMigDeviceHandleByIndex"};

// Older drivers have only the second version, which takes the same structure.
using ProcessListing = Function<Device, unsigned*, Process*>;
constexpr ProcessListing compute_processes{"nvmlDeviceGetComputeRunningProcesses_v3"};
constexpr ProcessListing compute_processes_v2{"nvmlDeviceGetComputeRunningProcesses_v2"};
constexpr ProcessListing graphics_processes{"nvmlDeviceGetGraphicsRunningProcesses_v3"};
constexpr ProcessListing graphics_processes_v2{"nvmlDeviceGetGraphicsRunningProcesses_v2"};

}  // namespace blomers::subagents::nvml
