// A task's need of GPUs.
#pragma once

#include <string_view>

#include "planner/model/job.hpp"

namespace blomers::model {

/// GPUs are a counted resource of this name, which a `GpuFilter` may narrow.
constexpr std::string_view gpu_resource = "gpu";

bool is_for_gpus(const Requirement& requirement);

/// Null if it needs none.
const Requirement* gpu_need(const Task& task);

/// On each of its nodes.
int gpu_count(const Task& task);

/// Replaces any earlier need of GPUs. A count of 0 only removes that.
void ask_for_gpus(Task& task, int count, GpuFilter filter = {});

}  // namespace blomers::model
