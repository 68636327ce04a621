// Compiles only if our declarations of NVML agree with NVIDIA's header.
#define NVML_NO_UNVERSIONED_FUNC_DEFS  // so that it declares the older versions too
#include <nvml.h>

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "subagents/gpu/nvml_api.hpp"

using namespace blomers::subagents::nvml;

/// Whether our type stands for theirs.
template <class Ours, class Theirs>
constexpr bool stands_for = std::is_same_v<Ours, Theirs>;
template <class Ours, class Theirs>
constexpr bool stands_for<Ours*, Theirs*> = stands_for<Ours, Theirs>;
template <>
constexpr bool stands_for<DeviceHandle, nvmlDevice_st> = true;
template <>
constexpr bool stands_for<Memory, nvmlMemory_t> = sizeof(Memory) == sizeof(nvmlMemory_t);
template <>
constexpr bool stands_for<Utilization, nvmlUtilization_t> = sizeof(Utilization) == sizeof(nvmlUtilization_t);
template <>
constexpr bool stands_for<Process, nvmlProcessInfo_t> = sizeof(Process) == sizeof(nvmlProcessInfo_t);
template <>
constexpr bool stands_for<unsigned, nvmlTemperatureSensors_t> =
    sizeof(unsigned) == sizeof(nvmlTemperatureSensors_t);

template <class... Ours, class... Theirs>
constexpr bool is_same_function(Function<Ours...> ours, nvmlReturn_t (*)(Theirs...), std::string_view name) {
  return ours.name == name && (stands_for<Ours, Theirs> && ...);
}

#define SAME_FUNCTION(ours, theirs) static_assert(is_same_function(ours, theirs, #theirs))
#define SAME_CODE(ours, theirs) static_assert(static_cast<unsigned>(Return::ours) == theirs)
#define SAME_FIELD(Ours, ours, Theirs, theirs)                      \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && \
                std::is_same_v<decltype(Ours::ours), decltype(Theirs::theirs)>)

SAME_FUNCTION(init, nvmlInit_v2);
SAME_FUNCTION(shutdown, nvmlShutdown);
SAME_FUNCTION(driver_version, nvmlSystemGetDriverVersion);
SAME_FUNCTION(device_count, nvmlDeviceGetCount_v2);
SAME_FUNCTION(device_by_index, nvmlDeviceGetHandleByIndex_v2);
SAME_FUNCTION(device_name, nvmlDeviceGetName);
SAME_FUNCTION(device_uuid, nvmlDeviceGetUUID);
SAME_FUNCTION(memory_info, nvmlDeviceGetMemoryInfo);
SAME_FUNCTION(utilization, nvmlDeviceGetUtilizationRates);
SAME_FUNCTION(temperature, nvmlDeviceGetTemperature);
SAME_FUNCTION(milliwatts, nvmlDeviceGetPowerUsage);
SAME_FUNCTION(millijoules, nvmlDeviceGetTotalEnergyConsumption);
SAME_FUNCTION(mig_mode, nvmlDeviceGetMigMode);
SAME_FUNCTION(most_mig_devices, nvmlDeviceGetMaxMigDeviceCount);
SAME_FUNCTION(mig_device, nvmlDeviceGetMigDeviceHandleByIndex);
SAME_FUNCTION(compute_processes, nvmlDeviceGetComputeRunningProcesses_v3);
SAME_FUNCTION(compute_processes_v2, nvmlDeviceGetComputeRunningProcesses_v2);
SAME_FUNCTION(graphics_processes, nvmlDeviceGetGraphicsRunningProcesses_v3);
SAME_FUNCTION(graphics_processes_v2, nvmlDeviceGetGraphicsRunningProcesses_v2);

static_assert(sizeof(Return) == sizeof(nvmlReturn_t));
SAME_CODE(success, NVML_SUCCESS);
SAME_CODE(uninitialized, NVML_ERROR_UNINITIALIZED);
SAME_CODE(invalid_argument, NVML_ERROR_INVALID_ARGUMENT);
SAME_CODE(not_supported, NVML_ERROR_NOT_SUPPORTED);
SAME_CODE(no_permission, NVML_ERROR_NO_PERMISSION);
SAME_CODE(not_found, NVML_ERROR_NOT_FOUND);
SAME_CODE(insufficient_size, NVML_ERROR_INSUFFICIENT_SIZE);
SAME_CODE(driver_not_loaded, NVML_ERROR_DRIVER_NOT_LOADED);
SAME_CODE(function_not_found, NVML_ERROR_FUNCTION_NOT_FOUND);
SAME_CODE(gpu_is_lost, NVML_ERROR_GPU_IS_LOST);
SAME_CODE(reset_required, NVML_ERROR_RESET_REQUIRED);
SAME_CODE(version_mismatch, NVML_ERROR_LIB_RM_VERSION_MISMATCH);
SAME_CODE(gpu_not_found, NVML_ERROR_GPU_NOT_FOUND);

SAME_FIELD(Memory, total, nvmlMemory_t, total);
SAME_FIELD(Memory, free, nvmlMemory_t, free);
SAME_FIELD(Memory, used, nvmlMemory_t, used);
SAME_FIELD(Utilization, gpu, nvmlUtilization_t, gpu);
SAME_FIELD(Utilization, memory, nvmlUtilization_t, memory);
SAME_FIELD(Process, pid, nvmlProcessInfo_t, pid);
SAME_FIELD(Process, memory, nvmlProcessInfo_t, usedGpuMemory);
SAME_FIELD(Process, gpu_instance, nvmlProcessInfo_t, gpuInstanceId);
SAME_FIELD(Process, compute_instance, nvmlProcessInfo_t, computeInstanceId);

static_assert(not_available == static_cast<unsigned long long>(NVML_VALUE_NOT_AVAILABLE));
static_assert(text_size >= NVML_DEVICE_NAME_V2_BUFFER_SIZE && text_size >= NVML_DEVICE_UUID_V2_BUFFER_SIZE &&
              text_size >= NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE);
static_assert(die_sensor == NVML_TEMPERATURE_GPU && mig_enabled == NVML_DEVICE_MIG_ENABLE);
