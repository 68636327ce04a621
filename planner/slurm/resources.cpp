#include "planner/slurm/resources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "planner/model/gpus.hpp"
#include "planner/slurm/identity.hpp"
#include "planner/slurm/ranges.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::slurm {
namespace {

using Kind = model::Requirement::Kind;

constexpr std::string_view no_such_nodes = "Requested node configuration is not available";

int divided_up(int amount, int parts) {
  return (amount + parts - 1) / parts;
}

int count_product(int a, int b) {
  if (std::int64_t{a} * b > 1'000'000) throw Rejection("it asks for more than 1000000 tasks, CPUs or GPUs");
  return a * b;
}

bool is_gpu_gres(std::string_view entry) {
  return entry == "gpu" || entry.starts_with("gpu:");
}

/// Those of the last --gres or --licenses.
std::vector<std::string_view> entries_of(const Options& options, std::string_view name) {
  const Options::Given* const given = options.find(name);
  if (given == nullptr || equals_ignoring_case(given->value, "none")) return {};
  return split(given->value, ",");
}

Words names_of(const std::vector<NodeSize>& nodes) {
  Words names(nodes.size());
  std::ranges::transform(nodes, names.begin(), &NodeSize::name);
  return names;
}

class ResourceRequest {
 public:
  ResourceRequest(model::Task& task, Options& options, const Submitter& submitter)
      : task_(task), options_(options), submitter_(submitter) {}

  int apply() {
    choose_partitions();
    const int named_nodes = choose_named_nodes();
    const int tasks = choose_counts(named_nodes);
    if (named_nodes > 0) require_named_nodes(named_nodes);
    size_nodes(tasks);
    if (options_.has("exclusive")) take_whole_nodes();
    add_counted_resources();
    task_.disk = options_.read("tmp", parse_memory).value_or(Bytes{});
    if (task_.nodes > 1 || task_.cores > 1 || task_.memory.count > 0) check_fit();
    if (!options_.has("exclusive") || options_.has("ntasks ntasks-per-node tasks-per-node ntasks-per-gpu"))
      return tasks;
    // mpirun starts as many as SLURM_TASKS_PER_NODE says, which Slurm sets to fill whole nodes.
    return count_product(task_.nodes, task_.cores / options_.read("cpus-per-task", parse_count).value_or(1));
  }

 private:
  /// The nodes that the options read so far allow.
  std::vector<NodeSize>& candidates() {
    if (!candidates_) {
      candidates_ = submitter_.nodes ? submitter_.nodes() : std::vector<NodeSize>();
      pool_known_ = !candidates_->empty();
    }
    return *candidates_;
  }

  void restrict_to_candidates() {
    if (candidates().empty()) throw Rejection(fmt::format("{}: no node is left", no_such_nodes));
    std::erase_if(task_.needs, [](const model::Requirement& need) { return need.kind == Kind::node; });
    task_.needs.push_back({Kind::node, names_of(candidates())});
  }

  void choose_partitions() {
    const std::vector<std::string_view> wanted = entries_of(options_, "partition");
    if (wanted.empty() || std::ranges::count(wanted, default_partition) > 0) return;
    Words locations;
    for (const std::string_view name : wanted) {
      if (std::ranges::count(candidates(), name, &NodeSize::location) > 0) locations.emplace_back(name);
    }
    if (locations.empty())
      return options_.warn("partition", "is not one of the pool's locations, so the job may run on any node");
    std::erase_if(candidates(),
                  [&](const NodeSize& node) { return std::ranges::count(locations, node.location) == 0; });
    task_.needs.push_back({Kind::site, std::move(locations)});
  }

  /// Gives the number of nodes in --nodelist.
  int choose_named_nodes() {
    if (const Words excluded = options_.read("exclude", expand_hosts).value_or(Words()); !excluded.empty()) {
      const auto is_excluded = [&](const NodeSize& node) {
        return std::ranges::count(excluded, node.name) > 0;
      };
      if (std::erase_if(candidates(), is_excluded) > 0) restrict_to_candidates();
      if (!pool_known_) options_.warn("exclude", "is ignored, because the pool's nodes are not known");
    }
    named_ = options_.read("nodelist", expand_hosts).value_or(Words());
    std::ranges::sort(named_);
    named_.erase(std::unique(named_.begin(), named_.end()), named_.end());
    for (const std::string& name : named_) {
      if (std::ranges::count(candidates(), name, &NodeSize::name) == 0 && pool_known_)
        throw Rejection("Invalid node name specified: " + printable(name));
    }
    return static_cast<int>(named_.size());
  }

  void require_named_nodes(int count) {
    if (task_.nodes > count) {
      task_.prefers.push_back({Kind::node, named_});
      return options_.warn("nodelist", "is only a preference, because the job has more nodes than it names");
    }
    std::erase_if(task_.needs, [](const model::Requirement& need) { return need.kind == Kind::node; });
    std::erase_if(candidates(),
                  [&](const NodeSize& node) { return !std::ranges::binary_search(named_, node.name); });
    task_.needs.push_back({Kind::node, named_});
  }

  /// Sets the number of nodes, and gives that of tasks.
  int choose_counts(int named_nodes) {
    const auto range = options_.read("nodes", parse_node_range);
    const std::optional<int> per_node = options_.read("ntasks-per-node tasks-per-node", parse_count);
    std::optional<int> tasks = options_.read("ntasks", parse_count);
    // With a list of nodes that is longer than --nodes, newer Slurms choose from the list.
    task_.nodes = range ? range->first : std::max(named_nodes, 1);
    if (!tasks) {
      if (const auto per_gpu = options_.read("ntasks-per-gpu", parse_count)) {
        const int gpus = count_product(gpus_per_node(options_, task_.nodes, 1).count, task_.nodes);
        return std::max(task_.nodes, count_product(*per_gpu, gpus));
      }
      return count_product(task_.nodes, per_node.value_or(1));
    }
    if (*tasks < task_.nodes) {
      options_.warn_at({}, fmt::format("can't run {0} processes on {1} nodes, setting nnodes to {0}", *tasks,
                                       task_.nodes));
      task_.nodes = *tasks;
    }
    const int most_nodes = std::min(*tasks, range ? range->second : *tasks);
    if (per_node) {
      task_.nodes = std::max(task_.nodes, divided_up(*tasks, *per_node));
      if (task_.nodes > most_nodes) throw Rejection("--ntasks is more than --nodes times --ntasks-per-node");
    } else if (named_nodes == 0 && most_nodes > task_.nodes) {
      task_.nodes = fewest_nodes(*tasks, most_nodes, &NodeSize::offered_cores)
                        .value_or(fewest_nodes(*tasks, most_nodes, &NodeSize::cores).value_or(task_.nodes));
    }
    return *tasks;
  }

  std::optional<int> fewest_nodes(int tasks, int most, int NodeSize::*cores) {
    const int cores_per_task = options_.read("cpus-per-task", parse_count).value_or(1);
    const Bytes per_cpu = options_.read("mem-per-cpu", parse_memory).value_or(Bytes{});
    std::vector<std::int64_t> room;
    for (const NodeSize& node : candidates()) {
      const std::int64_t usable = per_cpu.count > 0 ? node.memory.count / per_cpu.count : node.*cores;
      room.push_back(std::min<std::int64_t>(node.*cores, usable) / cores_per_task);
    }
    std::ranges::sort(room, std::greater{});
    for (int nodes = task_.nodes; nodes <= most && nodes <= std::ssize(room); ++nodes) {
      if (room[nodes - 1] >= divided_up(tasks, nodes)) return nodes;
    }
    return std::nullopt;
  }

  void size_nodes(int tasks) {
    const int per_node = divided_up(tasks, task_.nodes);
    const GpuRequest gpus = gpus_per_node(options_, task_.nodes, per_node);
    model::ask_for_gpus(task_, gpus.count, {.models = gpus.model.empty() ? Words() : Words{gpus.model}});
    task_.cores = count_product(options_.has("overcommit") ? 1 : per_node,
                                options_.read("cpus-per-task", parse_count).value_or(1));
    task_.cores =
        std::max({task_.cores, options_.read("mincpus", parse_count).value_or(1),
                  count_product(options_.read("cpus-per-gpu", parse_count).value_or(0), gpus.count)});
    task_.max_cores = task_.cores;
    request_memory(gpus.count);
  }

  /// The command line's form of memory overrides the script's, but one source may not give two.
  void request_memory(int gpus) {
    const Options::Given* const chosen = options_.find("mem mem-per-cpu mem-per-gpu");
    if (chosen == nullptr) return;
    for (const Options::Given& other : options_.given()) {
      const bool is_memory = other.name == "mem" || other.name.starts_with("mem-per-");
      if (is_memory && other.name != chosen->name && other.where.file == chosen->where.file)
        throw Rejection("--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive");
    }
    const Bytes each = options_.read(chosen->name, parse_memory).value_or(Bytes{});
    const int times = chosen->name == "mem" ? 1 : chosen->name == "mem-per-cpu" ? task_.cores : gpus;
    if (times > 0 && each.count > INT64_MAX / 8 / times)
      throw Rejection("it asks for more than 1 EiB of memory");
    task_.memory = {each.count * times};
    if (each.count == 0) options_.warn(chosen->name, "reserves no memory; the job may use what is free");
  }

  bool holds_task(const NodeSize& node) const {
    return node.cores >= task_.cores && node.memory >= task_.memory;
  }

  /// A task has as many cores on every node, so it is kept to the most common size of node.
  void take_whole_nodes() {
    std::map<int, std::vector<NodeSize>> by_size;
    for (const NodeSize& node : candidates()) {
      if (holds_task(node)) by_size[node.cores].push_back(node);
    }
    const auto common =
        std::ranges::max_element(by_size, {}, [](const auto& entry) { return entry.second.size(); });
    if (common == by_size.end() || std::ssize(common->second) < task_.nodes)
      return options_.warn("exclusive", "is ignored, because too few nodes of one size are known");
    std::vector<NodeSize>& nodes = common->second;
    std::ranges::sort(nodes, std::greater{}, &NodeSize::offered_cores);
    task_.cores = task_.max_cores = std::max(task_.cores, nodes[task_.nodes - 1].offered_cores);
    if (by_size.size() == 1) return;
    candidates() = std::move(nodes);
    restrict_to_candidates();
  }

  void add_counted_resources() {
    for (const char* const option : {"gres", "licenses"}) {
      for (const std::string_view entry : entries_of(options_, option)) {
        if (is_gpu_gres(entry)) continue;
        const std::size_t colon = entry.rfind(':');
        const auto amount = [&](std::string_view) {
          return colon == std::string_view::npos ? 1 : parse_count(entry.substr(colon + 1));
        };
        task_.needs.push_back({.kind = Kind::resource,
                               .names = {std::string(entry.substr(0, entry.find_first_of(":@")))},
                               .amount = options_.read(option, amount).value_or(1)});
      }
    }
  }

  void check_fit() {
    const auto fitting =
        std::ranges::count_if(candidates(), [this](const NodeSize& node) { return holds_task(node); });
    if (!pool_known_ || fitting >= task_.nodes) return;
    throw Rejection(fmt::format("{}: it needs {} with {} and {} of memory, and the pool has {}",
                                no_such_nodes, counted(task_.nodes, "node"), counted(task_.cores, "core"),
                                format_bytes(task_.memory), fitting));
  }

  model::Task& task_;
  Options& options_;
  const Submitter& submitter_;
  std::optional<std::vector<NodeSize>> candidates_;
  bool pool_known_ = false;
  Words named_;
};

}  // namespace

GpuRequest parse_gpus(std::string_view text) {
  std::vector<std::string_view> parts = split(text, ":");
  if (parts.empty() || text.find(',') != std::string_view::npos)
    throw InputError(in_quotes(text) + " is not a number of GPUs of one type, like 2 or a100:2");
  if (parts.front() == "gpu") parts.erase(parts.begin());
  GpuRequest request{1};
  if (!parts.empty() && parse_number<double>(parts.back())) {
    request.count = parts.back() == "0" ? 0 : parse_count(parts.back());
    parts.pop_back();
  }
  if (parts.size() > 1) throw InputError(in_quotes(text) + " is not like 2 or a100:2");
  if (!parts.empty()) request.model = parts.front();
  return request;
}

GpuRequest gpus_per_node(const Options& options, int nodes, int tasks_per_node) {
  const auto of_gres = [](std::string_view list) {
    std::vector<std::string_view> entries = split(list, ",");
    std::erase_if(entries, [](std::string_view entry) { return !is_gpu_gres(entry); });
    if (entries.size() > 1) throw InputError("GPUs of several types in one job are not supported");
    return entries.empty() ? GpuRequest() : parse_gpus(entries.front());
  };
  GpuRequest most = options.read("gres", of_gres).value_or(GpuRequest());
  for (const std::string_view name : {"gpus", "gpus-per-node", "gpus-per-task"}) {
    GpuRequest request = options.read(name, parse_gpus).value_or(GpuRequest());
    if (name == "gpus") request.count = divided_up(request.count, nodes);
    if (name == "gpus-per-task") request.count = count_product(request.count, tasks_per_node);
    most.count = std::max(most.count, request.count);
    if (!request.model.empty()) most.model = std::move(request.model);
  }
  return most;
}

std::pair<int, int> parse_node_range(std::string_view text) {
  const std::size_t dash = text.find('-');
  const int least = parse_count(text.substr(0, dash));
  const int most = dash == std::string_view::npos ? least : parse_count(text.substr(dash + 1));
  if (most < least) throw InputError(in_quotes(text) + " ends before it begins");
  return {least, most};
}

int request_resources(model::Task& task, Options& options, const Submitter& submitter) {
  return ResourceRequest(task, options, submitter).apply();
}

}  // namespace blomers::slurm
