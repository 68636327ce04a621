// How a site has set up its Slurm, and the state of its nodes, as sinfo and scontrol tell it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

namespace blomers::dispatch {

/// Empty if the site keeps all this from its users.
struct SlurmCluster {
  struct Node {
    int cpus = 0;
    Bytes memory;
    std::string outage;  ///< "drained (bad disk)"; empty if it is only busy, reserved or powered down
    std::set<std::string> partitions;
    bool has_gpus = false;  ///< whether Slurm hands any out there
  };

  struct Partition {
    std::string name;
    bool is_default = false;
    bool hidden = false;
    bool up = true;
    bool restricted = false;            ///< to some groups, to root, or to reservations
    int tier = 1;                       ///< the jobs of a higher one may pre-empt ours, and we theirs
    std::vector<std::string> accounts;  ///< that may use it; empty for all
    std::vector<std::string> qos;       ///< likewise
    Seconds max_time = Seconds::max();
    Seconds default_time = Seconds::max();
    bool has_default_memory = false;
  };

  std::map<std::string, Node> nodes;
  std::vector<Partition> partitions;
  /// Whether memory is shared out, with no default for the whole cluster.
  bool default_is_all_memory = false;
};

/// A command whose output `parse_slurm_cluster` reads.
std::vector<std::string> describe_cluster_command();
/// Skips the lines that it does not understand.
SlurmCluster parse_slurm_cluster(std::string_view text);

/// MINUTES[:SECONDS], HOURS:MINUTES:SECONDS or DAYS-HOURS[:MINUTES[:SECONDS]]. Nothing for "UNLIMITED" and
/// the like.
std::optional<Seconds> parse_slurm_time(std::string_view text);

}  // namespace blomers::dispatch
