// Slurm's short forms of lists: of hosts, of an array's indices, and of counts for each node.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::slurm {

/// "n[01-03,7],desk" as names. Throws an InputError.
std::vector<std::string> expand_hosts(std::string_view list);
/// The reverse, in the same order.
std::string compress_hosts(std::span<const std::string> names);

struct ArrayRange {
  std::vector<int> indices;  ///< ascending
  int max_running = 0;       ///< 0 for no limit
};

/// "1,4-20:2%3". Throws an InputError.
ArrayRange parse_array(std::string_view text);
/// The reverse. It has a step only if all the indices are evenly spaced.
std::string array_text(const ArrayRange& array);
/// The distance between evenly spaced indices; otherwise 1.
int array_step(std::span<const int> indices);

/// As evenly as possible, with the larger shares first.
std::vector<int> spread_tasks(int tasks, int nodes);
/// "3,2(x4)".
std::string compress_counts(std::span<const int> counts);

}  // namespace blomers::slurm
