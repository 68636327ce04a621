#include "planner/model/gpus.hpp"

#include <algorithm>

namespace blomers::model {

bool is_for_gpus(const Requirement& requirement) {
  return requirement.kind == Requirement::Kind::resource && requirement.names.front() == gpu_resource;
}

const Requirement* gpu_need(const Task& task) {
  const auto found = std::ranges::find_if(task.needs, is_for_gpus);
  return found != task.needs.end() ? &*found : nullptr;
}

int gpu_count(const Task& task) {
  const Requirement* const need = gpu_need(task);
  return need != nullptr ? need->amount : 0;
}

void ask_for_gpus(Task& task, int count, GpuFilter filter) {
  std::erase_if(task.needs, is_for_gpus);
  if (count == 0) return;
  task.needs.push_back({.kind = Requirement::Kind::resource,
                        .names = {std::string(gpu_resource)},
                        .amount = count,
                        .gpu = std::move(filter)});
}

}  // namespace blomers::model
