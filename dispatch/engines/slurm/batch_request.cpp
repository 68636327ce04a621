#include "dispatch/engines/slurm/batch_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "core/text.hpp"
#include "dispatch/engines/batch/batch_attempt.hpp"
#include "protocol/orders/gpu_variables.hpp"

namespace blomers::dispatch {
namespace {

using Partition = SlurmCluster::Partition;

constexpr std::array<std::string_view, 3> memory_options{"mem", "mem-per-cpu", "mem-per-gpu"};
constexpr std::array<std::string_view, 4> gpu_options{"gres", "gpus", "gpus-per-node", "gpus-per-task"};

template <class Names>
bool has_name(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// How long the job should be let run, if anything says.
std::optional<Seconds> time_wanted(const Order& order, const SlurmOptions& options) {
  if (const std::optional<Seconds> limit = batch_time_limit(order)) return limit;
  if (const std::string time = options.value("time"); !time.empty()) return parse_slurm_time(time);
  if (!order.estimate) return std::nullopt;
  // Slurm kills a job at this time, and estimates are often far too low.
  return std::max(Seconds{3600}, *order.estimate * 4) * std::pow(2, std::min(order.earlier_tries, 8));
}

/// Those that have all of its nodes, of those that the user has named, if any.
std::vector<const Partition*> partitions_for(const Order& order, const SlurmOptions& options,
                                             const SlurmCluster& cluster) {
  const std::string list = options.value("partition");
  const std::vector<std::string_view> named = split(list, ",");
  std::vector<const Partition*> found;
  for (const Partition& partition : cluster.partitions) {
    const auto has = [&](const std::string& node) {
      return cluster.nodes.contains(node) && cluster.nodes.at(node).partitions.contains(partition.name);
    };
    if ((named.empty() ? partition.up : has_name(named, partition.name)) &&
        std::ranges::all_of(order.nodes, has))
      found.push_back(&partition);
  }
  return found;
}

/// Only one, since Slurm may hold a job that names several to the shortest limit of them all.
const Partition* choose_partition(const Order& order, const SlurmOptions& options,
                                  const SlurmCluster& cluster) {
  const Seconds wanted = time_wanted(order, options).value_or(Seconds{0});
  const auto merit = [&](const Partition* each) {
    const bool open = !each->restricted &&
                      (each->accounts.empty() || has_name(each->accounts, options.value("account"))) &&
                      (each->qos.empty() || has_name(each->qos, options.value("qos")));
    return std::tuple(each->up, open || each->is_default, std::min(each->max_time, wanted), each->is_default,
                      -each->tier, !each->hidden, each->max_time);
  };
  const std::vector<const Partition*> partitions = partitions_for(order, options, cluster);
  return partitions.empty() ? nullptr : *std::ranges::max_element(partitions, {}, merit);
}

/// Empty where the user's or the site's default will do.
std::string memory_option(const Order& order, const SlurmOptions& options, const SlurmCluster& cluster,
                          const Partition& partition) {
  // Just over a limit, so that the supervisor can act before Slurm does.
  const std::optional<Bytes>& limit = order.execution.memory_limit;
  const Bytes memory = std::max(order.memory, limit ? *limit + mebibytes(1) : Bytes{});
  if (memory.count > 0) return fmt::format("--mem={}M", ((memory.count - 1) >> 20) + 1);

  const auto is_given = [&](std::string_view name) { return !options.value(name).empty(); };
  const auto node = cluster.nodes.find(order.nodes.front());
  if (!cluster.default_is_all_memory || partition.has_default_memory || node == cluster.nodes.end() ||
      order.cores >= node->second.cpus || std::ranges::any_of(memory_options, is_given))
    return "";
  // Its cores' share, less what a site may have set aside for the system.
  const std::int64_t share = (node->second.memory.count >> 20) * 95 / 100 * order.cores / node->second.cpus;
  return share > 0 ? fmt::format("--mem={}M", share) : "";
}

/// Empty where the user's or the site's default will do.
std::string time_option(const Order& order, const SlurmOptions& options, const Partition& partition) {
  const std::optional<Seconds> wanted = time_wanted(order, options);
  const bool has_limit = order.execution.time_limit.has_value();
  if (!wanted || (!has_limit && !options.value("time").empty())) return "";
  const double minutes = std::ceil(std::min(*wanted, partition.max_time).count() / 60);
  if (has_limit || *wanted >= partition.default_time) return fmt::format("--time={:.0f}", minutes);
  // It gets the default time, unless less lets it be backfilled.
  const bool is_known = !partition.name.empty();
  return is_known && options.value("time-min").empty() ? fmt::format("--time-min={:.0f}", minutes) : "";
}

/// A site that keeps its nodes from its users is taken to do so.
bool hands_out_gpus(const Order& order, const SlurmCluster& cluster) {
  const auto node = cluster.nodes.find(order.nodes.front());
  return node == cluster.nodes.end() || node->second.has_gpus;
}

/// The user's own request, with the task's count of GPUs. It keeps their type, and other resources.
std::string gres_option(const Order& order, const SlurmOptions& options) {
  std::string gpus = "gpu";
  std::string others;
  const std::string given = options.value("gres");
  for (const std::string_view each : split(given, ",")) {
    const std::vector<std::string_view> parts = split(each, ":");
    if (parts.empty() || parts[0] != "gpu") {
      others.append(",").append(each);
    } else if (parts.size() > 1 && !parse_number<int>(parts[1])) {
      gpus = fmt::format("gpu:{}", parts[1]);
    }
  }
  return fmt::format("--gres={}:{}{}", gpus, order.gpus, others);
}

Status unreachable(std::string message) {
  return {.outcome = Outcome::unreachable, .message = std::move(message)};
}

}  // namespace

std::optional<Status> find_outage(const Order& order, const SlurmCluster& cluster) {
  for (const std::string& name : order.nodes) {
    const auto node = cluster.nodes.find(name);
    if (node != cluster.nodes.end() && !node->second.outage.empty())
      return unreachable(fmt::format("Slurm says that {} is {}", name, node->second.outage));
  }
  return std::nullopt;
}

std::optional<Status> find_obstacle(const Order& order, const SlurmOptions& options,
                                    const SlurmCluster& cluster) {
  if (cluster.nodes.empty() || cluster.partitions.empty()) return std::nullopt;
  const std::string list = options.value("partition");
  for (const std::string_view name : split(list, ",")) {
    if (std::ranges::count(cluster.partitions, name, &Partition::name) == 0)
      return Status{.outcome = Outcome::error, .message = "Slurm has no partition " + in_quotes(name)};
  }
  for (const std::string& name : order.nodes) {
    if (!cluster.nodes.contains(name))
      return unreachable(
          fmt::format("Slurm has no node {}; its agent must use Slurm's name for it", in_quotes(name)));
  }
  if (!partitions_for(order, options, cluster).empty()) return find_outage(order, cluster);
  const std::string nodes = fmt::format("{}", fmt::join(order.nodes, " and "));
  return unreachable(list.empty() ? "Slurm has no partition that is up and has " + nodes
                                  : fmt::format("the partition {} does not have {}", in_quotes(list), nodes));
}

Order order_for_script(Order order, const SlurmCluster& cluster) {
  const auto is_ours = [](const model::Variable& variable) { return variable.name == "BLOMERS_GPUS"; };
  if (hands_out_gpus(order, cluster) && std::ranges::any_of(order.execution.environment, is_ours))
    orders::drop_gpu_variables(order);
  return order;
}

std::vector<std::string> sbatch_command(const Order& order, const SlurmOptions& options,
                                        const SlurmCluster& cluster) {
  const Partition* const chosen = choose_partition(order, options, cluster);
  const Partition partition = chosen != nullptr ? *chosen : Partition{};
  const std::string memory = memory_option(order, options, cluster, partition);
  const bool asks_for_gpus = order.gpus > 0 && hands_out_gpus(order, cluster);
  std::vector<std::string> words{"sbatch"};
  for (const auto& [name, value] : options.all()) {
    if (asks_for_gpus && has_name(gpu_options, name)) continue;
    // sbatch refuses two kinds of request for memory. Of other options, the last one counts.
    if (memory.empty() || !has_name(memory_options, name))
      words.push_back("--" + name + (value ? '=' + *value : ""));
  }
  words.insert(words.end(),
               {"--job-name=" + batch_name(order), "--no-requeue", "--chdir=/", "--output=/dev/null",
                fmt::format("--nodelist={}", fmt::join(order.nodes, ",")),
                fmt::format("--nodes={}", order.nodes.size()), fmt::format("--cpus-per-task={}", order.cores),
                memory, time_option(order, options, partition)});
  if (asks_for_gpus) words.push_back(gres_option(order, options));
  // The default one goes unnamed, which leaves the site's own rules free to pick another.
  if (chosen != nullptr && (!partition.is_default || !options.value("partition").empty()))
    words.push_back("--partition=" + partition.name);
  std::erase(words, "");
  return words;
}

}  // namespace blomers::dispatch
