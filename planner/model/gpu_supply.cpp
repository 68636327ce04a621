#include "planner/model/gpu_supply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <set>

#include "core/text.hpp"

namespace blomers::model {
namespace {

/// Past this, further nodes are planned with whole GPUs of any kind. A real start still checks the devices.
constexpr std::size_t most_gpu_columns = 24;

using GpuSet = std::uint64_t;  ///< a bit for each of a node's GPUs

bool is_counted(const Gpu& gpu) {
  return gpu.state == Gpu::State::offered || gpu.state == Gpu::State::contended;
}

/// By whole words, so that "A10" is not found in "NVIDIA A100-SXM4-80GB".
bool has_words(std::string_view name, std::string_view wanted) {
  constexpr std::string_view separators = " -_/[]()";
  const std::vector<std::string_view> words = split(name, separators);
  const std::vector<std::string_view> sought = split(wanted, separators);
  return !std::ranges::search(words, sought, equals_ignoring_case).empty();
}

bool is_of_model(const Gpu& gpu, const GpuFilter& filter) {
  return filter.models.empty() || std::ranges::any_of(filter.models, [&](const std::string& wanted) {
           return has_words(gpu.model, wanted) || equals_ignoring_case(gpu.vendor, wanted);
         });
}

GpuSet suitable_set(const Node& node, const GpuFilter& filter) {
  GpuSet set = 0;
  for (std::size_t at = 0; at < std::min<std::size_t>(node.gpus.size(), max_gpus_on_a_node); ++at) {
    if (suits(node.gpus[at], filter)) set |= GpuSet{1} << at;
  }
  return set;
}

/// What a need takes of the plain count.
double plain_weight(const Requirement& need) {
  return need.gpu.shared ? 0 : need.amount;
}

std::string filter_text(const GpuFilter& filter) {
  std::vector<std::string> parts;
  if (!filter.models.empty()) parts.push_back(fmt::format("of model {}", fmt::join(filter.models, " or ")));
  if (filter.memory.count > 0) parts.push_back(fmt::format("with {} free", format_bytes(filter.memory)));
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string gpu_text(const Gpu& gpu) {
  return fmt::format("{} with {}", gpu.model.empty() ? "an unknown model" : gpu.model,
                     gpu.memory.count > 0 ? format_bytes(free_memory(gpu)) + " free" : "unknown memory");
}

Gpu overlaid(Gpu gpu, const Gpu& declared) {
  if (!declared.vendor.empty()) gpu.vendor = declared.vendor;
  if (!declared.model.empty()) gpu.model = declared.model;
  if (declared.memory.count > 0) gpu.memory = declared.memory;
  if (gpu.state == Gpu::State::integrated) gpu.state = Gpu::State::offered;
  return gpu;
}

std::string first_unused_id(const std::vector<Gpu>& declared, const std::vector<Gpu>& made) {
  for (int number = 0;; ++number) {
    std::string id = std::to_string(number);
    if (std::ranges::count(declared, id, &Gpu::id) + std::ranges::count(made, id, &Gpu::id) == 0) return id;
  }
}

std::vector<Gpu> declared_over(const std::vector<Gpu>& declared, std::vector<Gpu> measured) {
  // An integrated GPU must be named by its vendor, or it would be taken for a card that the agent cannot see.
  std::erase_if(measured, [&](const Gpu& gpu) {
    return gpu.state == Gpu::State::integrated && std::ranges::count(declared, gpu.vendor, &Gpu::vendor) == 0;
  });
  const bool is_measured = !measured.empty();
  const auto is_unnamed = [&](const Gpu& gpu) { return std::ranges::count(declared, gpu.id, &Gpu::id) == 0; };
  std::vector<Gpu> made;
  for (const Gpu& gpu : declared) {
    const auto match = gpu.id.empty() ? std::ranges::find_if(measured, is_unnamed)
                                      : std::ranges::find(measured, gpu.id, &Gpu::id);
    if (match != measured.end()) {
      made.push_back(overlaid(*match, gpu));
      measured.erase(match);
    } else if (!is_measured || !gpu.id.empty()) {
      made.push_back(overlaid({gpu.id.empty() ? first_unused_id(declared, made) : gpu.id}, gpu));
    }
  }
  return made;
}

}  // namespace

bool is_gpu_id(std::string_view text) {
  const auto is_allowed = [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '-' || each == '/' || each == '.';
  };
  return !text.empty() && text.size() <= 100 && std::ranges::all_of(text, is_allowed);
}

Bytes free_memory(const Gpu& gpu) {
  return std::max(Bytes{}, gpu.memory - gpu.used_by_others);
}

bool suits(const Gpu& gpu, const GpuFilter& filter) {
  return is_counted(gpu) && free_memory(gpu) >= filter.memory && is_of_model(gpu, filter);
}

int suitable_gpus(const Node& node, const GpuFilter& filter) {
  if (filter != GpuFilter{}) return std::popcount(suitable_set(node, filter));
  const auto count = node.resources.find(gpu_resource);
  return count != node.resources.end() ? count->second : 0;
}

double gpu_weight(const Requirement& need, const Node& node) {
  if (!need.gpu.shared) return need.amount;
  const auto wanted = static_cast<double>(need.gpu.memory.count);
  int gpus = 0;
  double places = 0;
  double last_free = 0;
  for (const Gpu& gpu : node.gpus) {
    if (!suits(gpu, need.gpu)) continue;
    ++gpus;
    std::int64_t free = free_memory(gpu).count;
    places += std::floor(static_cast<double>(free) / wanted);
    // Others' use differs a little from node to node, which must not give each node a column of its own.
    if (gpu.used_by_others.count > 0) free -= free % gibibytes(1).count;
    last_free = static_cast<double>(free);
  }
  if (gpus == 0) return need.amount;
  // The memory that tasks leave over on several GPUs cannot be put together, so there it counts as taken.
  const double share = gpus == 1 ? wanted / std::max(last_free, wanted) : gpus / places;
  // Rounded down, so that three thirds fit in one.
  return need.amount * std::max(1.0, std::floor(share * 1e6)) / 1e6;
}

Reason gpu_shortage(const Requirement& need, const Node& node) {
  const auto would_suit = [&](const Gpu& gpu) {
    return gpu.state != Gpu::State::integrated && gpu.memory >= need.gpu.memory && is_of_model(gpu, need.gpu);
  };
  Reason reason{.kind = Reason::Kind::resource,
                .subject = std::string(gpu_resource),
                .wanted = filter_text(need.gpu),
                .needed = static_cast<double>(need.amount),
                .available = static_cast<double>(suitable_gpus(node, need.gpu)),
                .total = static_cast<double>(std::ranges::count_if(node.gpus, would_suit))};
  const auto merit = [](const Gpu& gpu) { return std::pair(is_counted(gpu), free_memory(gpu)); };
  const auto best = std::ranges::max_element(node.gpus, {}, merit);
  if (!reason.wanted.empty() && best != node.gpus.end() && is_counted(*best)) reason.found = gpu_text(*best);
  return reason;
}

void count_gpus(Node& node) {
  if (!node.gpus.empty())
    node.resources[std::string(gpu_resource)] =
        static_cast<int>(std::ranges::count_if(node.gpus, is_counted));
}

void declare_gpus(const NodeEntry& entry, Node& node) {
  if (!entry.gpus.empty()) {
    node.gpus = declared_over(entry.gpus, std::move(node.gpus));
  } else if (const auto count = entry.resources.find(gpu_resource); count != entry.resources.end()) {
    const std::vector<Gpu> blanks(count->second <= max_gpus_on_a_node ? count->second : 0);
    node.gpus = declared_over(blanks, std::move(node.gpus));
  }
  count_gpus(node);
}

GpuColumns::GpuColumns(std::span<const Job> jobs, const Pool& pool) {
  std::set<Requirement> needs;
  for (const Job& job : jobs) {
    for (const Task& task : job.tasks) {
      if (const Requirement* const need = gpu_need(task)) needs.insert(*need);
    }
  }
  if (std::ranges::all_of(needs, [](const Requirement& need) { return need.gpu == GpuFilter{}; })) return;
  needs_.assign(needs.begin(), needs.end());
  for (const Node& node : pool.nodes) {
    if (!node.gpus.empty()) add_conditions(node);
  }
}

void GpuColumns::add_conditions(const Node& node) {
  std::vector<GpuSet> usable;  // by need; empty for one that cannot run here
  usable.reserve(needs_.size());
  for (const Requirement& need : needs_) {
    const GpuSet set = suitable_set(node, need.gpu);
    usable.push_back(std::popcount(set) >= need.amount ? set : 0);
  }
  const GpuSet all = suitable_set(node, {});
  std::set<GpuSet> sets(usable.begin(), usable.end());
  sets.insert(all);
  sets.erase(0);
  for (const GpuSet set : sets) {
    Weights weights(needs_.size());
    bool is_plain_count = set == all;
    for (std::size_t at = 0; at < needs_.size(); ++at) {
      if (usable[at] != 0 && (usable[at] & ~set) == 0) weights[at] = gpu_weight(needs_[at], node);
      is_plain_count = is_plain_count && weights[at] <= plain_weight(needs_[at]);
    }
    if (is_plain_count) continue;
    if (columns_.size() < most_gpu_columns || std::ranges::count(columns_, weights) > 0) {
      add_condition(node, std::move(weights), std::popcount(set));
    } else {
      std::ranges::transform(needs_, weights.begin(), &Requirement::amount);
      add_condition(node, std::move(weights), std::popcount(all));
    }
  }
}

void GpuColumns::add_condition(const Node& node, Weights weights, int gpus) {
  auto column = std::ranges::find(columns_, weights);
  if (column == columns_.end()) column = columns_.insert(column, std::move(weights));
  int& offer = offers_[&node].try_emplace(column - columns_.begin(), gpus).first->second;
  offer = std::min(offer, gpus);
}

void GpuColumns::append_demand(Amounts& amounts, const Task& task) const {
  const Requirement* const need = gpu_need(task);
  for (const Weights& weights : columns_)
    amounts.push_back(need != nullptr ? weights[std::ranges::lower_bound(needs_, *need) - needs_.begin()]
                                      : 0);
}

void GpuColumns::append_offer(Amounts& amounts, const Node& node) const {
  const auto offers = offers_.find(&node);
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const bool binds = offers != offers_.end() && offers->second.contains(column);
    // Each task holds a core and at most all GPUs, so no plan can use more than their product.
    amounts.push_back(binds ? offers->second.at(column) : 1.0 * node.total.cores * suitable_gpus(node, {}));
  }
}

}  // namespace blomers::model
