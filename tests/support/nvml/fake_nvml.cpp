// A stand-in for libnvidia-ml.so.1, written to NVML's documentation. Each call reads the machine anew from
// the file that $FAKE_NVML names:
//
//     driver error=18                           nvmlInit and nvmlDeviceGetCount fail with this code
//     gpu name=NVIDIA_A100 total=81920 used=1024 use=40 celsius=55 milliwatts=250000 millijoules=9000
//     gpu total=1024 compute=7:100,8 graphics=8 mig=1
//     instance total=512                        of the GPU above it; "hole" is an index that has none
//     gpu error=15                              every query fails; with handle_error, so does getting its
//     handle
//
// Memory is in MiB, and a process is PID or PID:MEMORY. A query of what is left out is not supported.
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "subagents/gpu/nvml_api.hpp"

namespace blomers::subagents::nvml {

struct DeviceHandle {};

namespace {

/// A line's fields, with its first word under "kind".
using Line = std::map<std::string, std::string>;

constexpr unsigned long long mebibyte = 1 << 20;
constexpr unsigned most_instances = 7;

std::array<DeviceHandle, 256> handles;  // by line
int initialisations = 0;

std::vector<Line> read_lines() {
  const char* path = std::getenv("FAKE_NVML");
  std::ifstream file(path != nullptr ? path : "");
  std::vector<Line> lines;
  for (std::string text; std::getline(file, text) && lines.size() < handles.size();) {
    std::istringstream words(text);
    Line& line = lines.emplace_back();
    words >> line["kind"];
    for (std::string word; words >> word;)
      line[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  return lines;
}

Return error_in(const Line& line, const char* key = "error") {
  return line.contains(key) ? static_cast<Return>(std::stoul(line.at(key))) : Return::success;
}

Return driver_state() {
  const std::vector<Line> lines = read_lines();
  if (lines.empty()) return Return::driver_not_loaded;
  return lines.front().at("kind") == "driver" ? error_in(lines.front()) : Return::success;
}

/// Checks what every query checks, and then calls `answer` with the device's line.
template <class Answer>
Return query(Device device, const void* result, const char* key, Answer answer) {
  if (initialisations == 0) return Return::uninitialized;
  if (device == nullptr || result == nullptr) return Return::invalid_argument;
  std::vector<Line> lines = read_lines();
  const auto at = static_cast<std::size_t>(device - handles.data());
  if (at >= lines.size()) return Return::invalid_argument;
  if (const Return error = error_in(lines[at]); error != Return::success) return error;
  return lines[at].contains(key) ? answer(lines[at]) : Return::not_supported;
}

template <class Number>
Return number(Device device, const char* key, Number* result) {
  return query(device, result, key, [&](Line& line) {
    *result = static_cast<Number>(std::stoull(line[key]));
    return Return::success;
  });
}

Return copy_text(const std::string& text, char* buffer, unsigned size) {
  if (text.size() >= size) return Return::insufficient_size;
  for (const char each : text) *buffer++ = each == '_' ? ' ' : each;
  *buffer = '\0';
  return Return::success;
}

Return list_processes(Device device, const char* key, unsigned* count, Process* processes) {
  return query(device, count, "kind", [&](Line& line) {
    if (line.contains("mig")) return Return::no_permission;  // the sum over instances is for root alone
    std::vector<Process> found;
    std::istringstream list(line[key]);
    for (std::string entry; std::getline(list, entry, ',');) {
      const std::size_t colon = entry.find(':');
      found.push_back(
          {static_cast<unsigned>(std::stoul(entry)),
           colon == std::string::npos ? not_available : std::stoull(entry.substr(colon + 1)) * mebibyte, ~0U,
           ~0U});
    }
    const bool fits = found.size() <= *count;
    *count = static_cast<unsigned>(found.size());
    if (!fits) return Return::insufficient_size;
    for (const Process& process : found) *processes++ = process;
    return Return::success;
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the library's names
extern "C" {

Return nvmlInit_v2() {
  const Return state = driver_state();
  if (state == Return::success) ++initialisations;
  return state;
}

Return nvmlShutdown() {
  if (initialisations == 0) return Return::uninitialized;
  --initialisations;
  return Return::success;
}

Return nvmlSystemGetDriverVersion(char* version, unsigned size) {
  return initialisations == 0 ? Return::uninitialized : copy_text("550.54.15", version, size);
}

Return nvmlDeviceGetCount_v2(unsigned* count) {
  if (initialisations == 0) return Return::uninitialized;
  *count = 0;
  for (const Line& line : read_lines()) *count += line.at("kind") == "gpu" ? 1 : 0;
  return driver_state();
}

Return nvmlDeviceGetHandleByIndex_v2(unsigned index, Device* device) {
  if (initialisations == 0) return Return::uninitialized;
  const std::vector<Line> lines = read_lines();
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (lines[at].at("kind") != "gpu" || index-- > 0) continue;
    *device = &handles[at];
    return error_in(lines[at], "handle_error");
  }
  return Return::invalid_argument;
}

Return nvmlDeviceGetName(Device device, char* name, unsigned size) {
  return query(device, name, "name", [&](Line& line) { return copy_text(line["name"], name, size); });
}

Return nvmlDeviceGetUUID(Device device, char* uuid, unsigned size) {
  return query(device, uuid, "kind", [&](Line& line) {
    return copy_text((line["kind"] == "gpu" ? "GPU-" : "MIG-") + std::to_string(device - handles.data()),
                     uuid, size);
  });
}

Return nvmlDeviceGetMemoryInfo(Device device, Memory* memory) {
  return query(device, memory, "total", [&](Line& line) {
    if (line.contains("mig")) return Return::no_permission;
    const unsigned long long total = std::stoull(line["total"]) * mebibyte;
    const unsigned long long used = std::stoull("0" + line["used"]) * mebibyte;
    *memory = {total, total - used, used};
    return Return::success;
  });
}

Return nvmlDeviceGetUtilizationRates(Device device, Utilization* use) {
  return use == nullptr ? Return::invalid_argument : number(device, "use", &use->gpu);
}

Return nvmlDeviceGetTemperature(Device device, unsigned sensor, unsigned* degrees) {
  return sensor != die_sensor ? Return::invalid_argument : number(device, "celsius", degrees);
}

Return nvmlDeviceGetPowerUsage(Device device, unsigned* power) {
  return number(device, "milliwatts", power);
}

Return nvmlDeviceGetTotalEnergyConsumption(Device device, unsigned long long* energy) {
  return number(device, "millijoules", energy);
}

Return nvmlDeviceGetMigMode(Device device, unsigned* current, unsigned* pending) {
  const Return result = number(device, "mig", current);
  return result == Return::success ? number(device, "mig", pending) : result;
}

Return nvmlDeviceGetMaxMigDeviceCount(Device device, unsigned* count) {
  return query(device, count, "kind", [&](const Line& line) {
    *count = line.contains("mig") ? most_instances : 0;
    return Return::success;
  });
}

Return nvmlDeviceGetMigDeviceHandleByIndex(Device device, unsigned index, Device* instance) {
  return query(device, static_cast<const void*>(instance), "mig", [&](const Line&) {
    if (index >= most_instances) return Return::invalid_argument;
    const std::vector<Line> lines = read_lines();
    auto at = static_cast<std::size_t>(device - handles.data());
    for (unsigned step = 0; step <= index; ++step) {
      ++at;
      if (at >= lines.size() || lines[at].at("kind") == "gpu") return Return::not_found;
    }
    *instance = &handles[at];
    return lines[at].at("kind") == "instance" ? Return::success : Return::not_found;
  });
}

Return nvmlDeviceGetComputeRunningProcesses_v3(Device device, unsigned* count, Process* processes) {
  return list_processes(device, "compute", count, processes);
}

// Only the older version, so that the way back to it is taken too.
Return nvmlDeviceGetGraphicsRunningProcesses_v2(Device device, unsigned* count, Process* processes) {
  return list_processes(device, "graphics", count, processes);
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace blomers::subagents::nvml
