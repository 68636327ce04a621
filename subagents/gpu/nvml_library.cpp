#include "subagents/gpu/nvml_library.hpp"

#include <dlfcn.h>

namespace blomers::subagents::nvml {

Library::Library() : handle_(dlopen(library_name, RTLD_LAZY | RTLD_LOCAL)) {}

Library::~Library() {
  if (initialised_) (*this)(shutdown);
  if (handle_ != nullptr) dlclose(handle_);
}

Return Library::initialise() {
  const Return result = (*this)(init);
  initialised_ = result == Return::success;
  return result;
}

void* Library::symbol(const char* name) {
  const auto [entry, added] = symbols_.try_emplace(name, nullptr);
  if (added && handle_ != nullptr) entry->second = dlsym(handle_, name);
  return entry->second;
}

std::string describe(Return error) {
  switch (error) {
    case Return::no_permission:
      return "the agent may not open NVIDIA's devices in /dev";
    case Return::driver_not_loaded:
      return "NVIDIA's driver is not loaded";
    case Return::function_not_found:
      return "NVIDIA's driver is too old";
    case Return::gpu_is_lost:
      return "the GPU has fallen off the bus; restart the machine";
    case Return::reset_required:
      return "the GPU needs a reset";
    case Return::version_mismatch:
      return "NVIDIA's driver and its library differ in version; restart the machine";
    case Return::gpu_not_found:
      return "NVIDIA's driver finds no GPU";
    default:
      return "NVML gives the error " + std::to_string(static_cast<unsigned>(error));
  }
}

}  // namespace blomers::subagents::nvml
