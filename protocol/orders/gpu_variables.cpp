#include "protocol/orders/gpu_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace blomers::orders {
namespace {

constexpr std::array<std::string_view, 7> gpu_variable_names{
    "BLOMERS_GPUS",         "BLOMERS_NODE_GPUS",   "CUDA_DEVICE_ORDER", "CUDA_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ZE_AFFINITY_MASK"};

template <class Ids>
std::string with_commas(const Ids& ids) {
  return fmt::format("{}", fmt::join(ids, ","));
}

}  // namespace

void set_gpu_variables(Order& order, std::span<const std::vector<std::string>> gpus,
                       std::string_view vendor) {
  drop_gpu_variables(order);
  const auto set = [&](const char* name, const std::string& value) {
    order.execution.environment.push_back({name, value});
  };
  const std::string own = gpus.empty() ? "" : with_commas(gpus.front());
  set("BLOMERS_GPUS", own);
  set("CUDA_VISIBLE_DEVICES", own);
  if (vendor.empty() || vendor == "amd") set("ROCR_VISIBLE_DEVICES", own);
  if (gpus.empty()) return;
  // By default CUDA numbers the fastest first, but NVML and nvidia-smi go by the bus.
  if (vendor.empty() || vendor == "nvidia") set("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
  if (vendor == "intel") set("ZE_AFFINITY_MASK", own);
  if (vendor.empty() || vendor == "amd") {
    // HIP numbers anew what ROCR_VISIBLE_DEVICES has left, and would apply CUDA's list to those numbers.
    std::vector<int> all(gpus.front().size());
    std::iota(all.begin(), all.end(), 0);
    set("HIP_VISIBLE_DEVICES", with_commas(all));
  }
  if (gpus.size() == 1) return;
  std::vector<std::string> lists(gpus.size());
  std::ranges::transform(gpus, lists.begin(), with_commas<std::vector<std::string>>);
  set("BLOMERS_NODE_GPUS", fmt::format("{}", fmt::join(lists, " ")));
}

void drop_gpu_variables(Order& order) {
  std::erase_if(order.execution.environment, [](const model::Variable& variable) {
    return std::ranges::count(gpu_variable_names, variable.name) > 0;
  });
}

}  // namespace blomers::orders
