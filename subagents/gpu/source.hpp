// Measures each GPU.
#pragma once

#include <memory>

#include "subagents/polling/source.hpp"

namespace blomers::subagents {

/// Whether NVML is installed or an AMD or Intel GPU is there. If not, no subagent need run.
bool may_have_gpus(const std::filesystem::path& root);

std::unique_ptr<Source> make_gpu_source(const SourceOptions& options);

}  // namespace blomers::subagents
