#include "cli/slurm/node_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/slurm/identity.hpp"
#include "planner/slurm/ranges.hpp"

namespace blomers::slurm {
namespace {

constexpr auto sinfo_fields = std::to_array<Field>({
    {"allocmem", 0, "ALLOCMEM"},
    {"available", 'a', "AVAIL"},
    {"cluster", 'V', "CLUSTER"},
    {"cores", 'Y', "CORES"},
    {"cpus", 'c', "CPUS"},
    {"cpusload", 'O', "CPU_LOAD"},
    {"cpusstate", 'C', "CPUS(A/I/O/T)"},
    {"defaulttime", 'L', "DEFAULTTIME"},
    {"disk", 'd', "TMP_DISK"},
    {"features", 'f', "AVAIL_FEATURES"},
    {"features_act", 'b', "ACTIVE_FEATURES"},
    {"freemem", 'e', "FREE_MEM"},
    {"gres", 'G', "GRES"},
    {"gresused", 0, "GRES_USED"},
    {"groups", 'g', "GROUPS"},
    {"memory", 'm', "MEMORY"},
    {"nodeaddr", 'o', "NODE_ADDR"},
    {"nodeai", 'A', "NODES(A/I)"},
    {"nodeaiot", 'F', "NODES(A/I/O/T)"},
    {"nodehost", 'n', "HOSTNAMES"},
    {"nodelist", 'N', "NODELIST"},
    {"nodes", 'D', "NODES"},
    {"oversubscribe", 'h', "OVERSUBSCRIBE"},
    {"partition", 'P', "PARTITION"},
    {"partitionname", 'R', "PARTITION"},
    {"reason", 'E', "REASON"},
    {"root", 'r', "ROOT"},
    {"size", 's', "JOB_SIZE"},
    {"socketcorethread", 'z', "S:C:T"},
    {"sockets", 'X', "SOCKETS"},
    {"statecompact", 't', "STATE"},
    {"statelong", 'T', "STATE"},
    {"threads", 'Z', "THREADS"},
    {"time", 'l', "TIMELIMIT"},
    {"timestamp", 'H', "TIMESTAMP"},
    {"user", 'u', "USER"},
    {"version", 'v', "VERSION"},
    {"weight", 'w', "WEIGHT"},
});

struct HeldByJobs {
  std::int64_t cores = 0;
  std::int64_t memory = 0;
  std::int64_t gpus = 0;
};

std::map<std::string, HeldByJobs> held_on_nodes(const Json& status) {
  std::map<std::string, HeldByJobs> held;
  for (const Json& job : status.at("jobs")) {
    for (const Json& run : job.at("runs")) {
      if (run.at("state") != "running") continue;
      for (const std::string& node : string_list_member(run, "nodes")) {
        held[node].cores += run.value("cores", 0);
        held[node].memory += job.at("request").value("memory_bytes", std::int64_t{0});
        held[node].gpus += job.at("request").value("gpus", 0);
      }
    }
  }
  return held;
}

/// The long name and the short one.
std::pair<const char*, const char*> node_state(const std::string& status, std::int64_t allocated,
                                               std::int64_t idle) {
  if (status == "stale" || status == "conflict") return {"down*", "down*"};
  if (status != "ok") return allocated > 0 ? std::pair("draining", "drng") : std::pair("drained", "drain");
  if (idle == 0) return {"allocated", "alloc"};
  return allocated > 0 ? std::pair("mixed", "mix") : std::pair("idle", "idle");
}

Row node_row(const Json& node, const HeldByJobs& held) {
  using std::to_string;
  const auto amount = [&node](std::string_view part, std::string_view key) {
    return optional_member<std::int64_t>(member(node, part), key).value_or(0);
  };
  const std::string name = node.at("name");
  const std::string status = node.at("status");
  const std::int64_t cores = std::max({amount("cpu", "count"), amount("offered", "cores"), held.cores});
  const std::int64_t idle = std::max<std::int64_t>(0, amount("offered", "cores") - held.cores);
  const std::int64_t gpus = std::ssize(member(node, "gpus"));
  const double load =
      optional_member<double>(member(node, "cpu"), "used").value_or(0) * static_cast<double>(cores);
  const auto [state, short_state] = node_state(status, held.cores, idle);
  const int is_idle = std::string_view(state) == "idle" ? 1 : 0;
  const int is_other = status == "ok" ? 0 : 1;
  return {{"allocmem", to_string(held.memory >> 20)},
          {"available", "up"},
          {"cluster", std::string(cluster_name)},
          {"cores", to_string(cores)},
          {"cpus", to_string(cores)},
          {"cpusload", fmt::format("{:.2f}", load)},
          {"cpusstate", fmt::format("{}/{}/{}/{}", held.cores, idle, cores - held.cores - idle, cores)},
          {"defaulttime", "n/a"},
          {"disk", to_string(amount("storage", "total_bytes") >> 20)},
          {"features", "(null)"},
          {"features_act", "(null)"},
          {"freemem", to_string(amount("memory", "available_bytes") >> 20)},
          {"gres", gpus > 0 ? fmt::format("gpu:{}", gpus) : "(null)"},
          {"gresused", gpus > 0 ? fmt::format("gpu:{}", held.gpus) : "(null)"},
          {"groups", "all"},
          {"memory",
           to_string(std::max(amount("memory", "total_bytes"), amount("offered", "memory_bytes")) >> 20)},
          {"nodeaddr", name},
          {"nodeai", fmt::format("{}/{}", 1 - is_idle - is_other, is_idle)},
          {"nodeaiot", fmt::format("{}/{}/{}/1", 1 - is_idle - is_other, is_idle, is_other)},
          {"nodehost", name},
          {"nodelist", name},
          {"nodes", "1"},
          {"oversubscribe", "NO"},
          {"reason", status == "ok"      ? "none"
                     : status == "stale" ? "Not responding"
                                         : status},
          {"root", "no"},
          {"size", "1-infinite"},
          {"socketcorethread", fmt::format("1:{}:1", cores)},
          {"sockets", "1"},
          {"statecompact", short_state},
          {"statelong", state},
          {"threads", "1"},
          {"time", "infinite"},
          {"timestamp", "Unknown"},
          {"user", "Unknown"},
          {"weight", "1"}};
}

bool is_summed(std::string_view field) {
  return field == "nodes" || field == "nodeai" || field == "nodeaiot" || field == "cpusstate";
}

/// Of values like "1/0/0/1".
std::string summed_counts(std::span<const Row* const> rows, std::string_view field) {
  std::vector<std::int64_t> sums;
  for (const Row* const row : rows) {
    const std::vector<std::string_view> counts = split(row->at(field), "/");
    sums.resize(counts.size());
    for (std::size_t at = 0; at < counts.size(); ++at)
      sums[at] += parse_number<std::int64_t>(counts[at]).value_or(0);
  }
  return fmt::format("{}", fmt::join(sums, "/"));
}

}  // namespace

std::span<const Field> node_fields() {
  return sinfo_fields;
}

std::vector<Row> node_rows(cli::BatchQueue& queue) {
  std::map<std::string, HeldByJobs> held = held_on_nodes(queue.status(Json::object()));
  const Json listing = queue.call("nodes.list", Json::object());
  std::vector<Row> rows;
  for (const Json& node : listing.at("nodes")) {
    if (member(node, "role") == "monitor" || !node.contains("id")) continue;
    Row row = node_row(node, held[node.at("name")]);
    if (const std::string location = node.value("site", "");
        !location.empty() && location != default_partition) {
      Row& local = rows.emplace_back(row);
      local["partition"] = local["partitionname"] = location;
    }
    row["partitionname"] = default_partition;
    row["partition"] = fmt::format("{}*", default_partition);
    rows.push_back(std::move(row));
  }
  sort_rows(rows, "P,N", sinfo_fields);
  std::ranges::stable_partition(rows,
                                [](const Row& row) { return row.at("partitionname") == default_partition; });
  return rows;
}

bool is_mergeable(std::string_view field) {
  return is_summed(field) ||
         std::ranges::count(split("nodelist cpus cores memory disk socketcorethread cpusload freemem"),
                            field) > 0;
}

Row merge_nodes(std::span<const Row* const> rows) {
  Row merged = *rows.front();
  for (auto& [field, value] : merged) {
    if (!is_mergeable(field)) continue;
    std::vector<std::string> values;
    for (const Row* const row : rows) values.push_back(row->at(field));
    std::ranges::sort(values, [](const std::string& a, const std::string& b) {
      return ::strverscmp(a.c_str(), b.c_str()) < 0;
    });
    if (is_summed(field)) {
      value = summed_counts(rows, field);
    } else if (field == "nodelist") {
      value = compress_hosts(values);
    } else if (values.front() != values.back()) {
      value = field == "cpusload" || field == "freemem" ? fmt::format("{}-{}", values.front(), values.back())
                                                        : values.front() + '+';
    }
  }
  return merged;
}

}  // namespace blomers::slurm
