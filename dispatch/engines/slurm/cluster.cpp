#include "dispatch/engines/slurm/cluster.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/text.hpp"

namespace blomers::dispatch {
namespace {

using Words = std::vector<std::string_view>;

/// From the first word "KEY=VALUE".
std::string_view value_of(const Words& words, std::string_view key) {
  for (const std::string_view word : words) {
    if (word.starts_with(key) && word.substr(key.size()).starts_with('=')) return word.substr(key.size() + 1);
  }
  return {};
}

std::vector<std::string> allowed(std::string_view list) {
  if (list == "ALL") return {};
  const Words names = split(list, ",");
  return {names.begin(), names.end()};
}

bool is_amount(std::string_view text) {
  return parse_number<std::int64_t>(text) > 0;
}

/// A state may end in a mark, of which only "*", for a node that does not respond, means an outage.
bool is_outage(std::string_view state) {
  constexpr std::array<std::string_view, 5> outages{"down", "drain", "fail", "future", "inval"};
  return state.ends_with('*') ||
         std::ranges::any_of(outages, [&](std::string_view each) { return state.starts_with(each); });
}

void read_node(std::string_view line, const Words& words, SlurmCluster& cluster) {
  SlurmCluster::Node& node = cluster.nodes[std::string(value_of(words, "NodeName"))];
  node.cpus = parse_number<int>(value_of(words, "CPUs")).value_or(0);
  node.memory = mebibytes(parse_number<int>(value_of(words, "Memory")).value_or(0));
  node.partitions.emplace(value_of(words, "Partition"));
  node.has_gpus = std::ranges::any_of(split(value_of(words, "Gres"), ","),
                                      [](std::string_view each) { return each.starts_with("gpu:"); });
  const std::string_view state = value_of(words, "State");
  if (!is_outage(state)) return;
  node.outage = state.ends_with('*') ? "not responding" : state;
  constexpr std::string_view key = " Reason=";
  const std::size_t reason = line.find(key);
  if (reason != std::string_view::npos && value_of(words, "Reason") != "none")
    node.outage.append(" (").append(line.substr(reason + key.size())).append(")");
}

SlurmCluster::Partition read_partition(const Words& words) {
  const auto value = [&](std::string_view key) { return value_of(words, key); };
  const Seconds max_time = parse_slurm_time(value("MaxTime")).value_or(Seconds::max());
  return {.name = std::string(value("PartitionName")),
          .is_default = value("Default") == "YES",
          .hidden = value("Hidden") == "YES",
          .up = value("State") == "UP",
          .restricted = !allowed(value("AllowGroups")).empty() || value("RootOnly") == "YES" ||
                        value("ReqResv") == "YES",
          .tier = parse_number<int>(value("PriorityTier")).value_or(1),
          .accounts = allowed(value("AllowAccounts")),
          .qos = allowed(value("AllowQos")),
          .max_time = max_time,
          .default_time = std::min(max_time, parse_slurm_time(value("DefaultTime")).value_or(max_time)),
          .has_default_memory = is_amount(value("DefMemPerCPU")) || is_amount(value("DefMemPerNode"))};
}

}  // namespace

std::vector<std::string> describe_cluster_command() {
  return {
      "sh", "-c",
      "sinfo --all --Node --noheader --format='NodeName=%N Partition=%R CPUs=%c Memory=%m Gres=%G State=%T "
      "Reason=%E' "
      "&& scontrol --all --oneliner show partition && scontrol show config"};
}

SlurmCluster parse_slurm_cluster(std::string_view text) {
  SlurmCluster cluster;
  bool shares_memory = false;
  bool has_default_memory = false;
  for (const std::string_view line : split(text, "\n")) {
    const Words words = split(line);
    if (line.starts_with("NodeName=")) read_node(line, words, cluster);
    if (line.starts_with("PartitionName=")) cluster.partitions.push_back(read_partition(words));
    if (words.size() != 3) continue;  // a setting is "KEY = VALUE"
    shares_memory |= words[0] == "SelectTypeParameters" && words[2].find("MEMORY") != std::string_view::npos;
    has_default_memory |= words[0].starts_with("DefMemPer") && is_amount(words[2]);
  }
  cluster.default_is_all_memory = shares_memory && !has_default_memory;
  return cluster;
}

std::optional<Seconds> parse_slurm_time(std::string_view text) {
  constexpr std::array<double, 4> units{86400, 3600, 60, 1};
  const Words parts = split(text, "-:");
  std::size_t unit = parts.size() == 3 ? 1 : 2;
  if (text.find('-') != std::string_view::npos) unit = 0;
  if (parts.empty() || unit + parts.size() > units.size()) return std::nullopt;
  Seconds time{0};
  for (const std::string_view part : parts) {
    const std::optional<unsigned> number = parse_number<unsigned>(part);
    if (!number) return std::nullopt;
    time += Seconds{*number * units[unit++]};
  }
  return time > Seconds{0} ? std::optional(time) : std::nullopt;  // 0 means no limit
}

}  // namespace blomers::dispatch
