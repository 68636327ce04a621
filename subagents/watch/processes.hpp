// Finds the processes that have certain names, and sums what they use.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "subagents/kernel/process_parsers.hpp"
#include "subagents/kernel/refresh_timer.hpp"
#include "subagents/polling/source.hpp"

namespace blomers::subagents::kernel {

class ProcessWatch {
 public:
  /// Attends to those of the `targets` that are processes.
  ProcessWatch(const std::filesystem::path& root, const std::vector<WatchTarget>& targets);

  /// Looks at the processes. What one used between the last look and its end is lost.
  void look(Instant now);

  /// What the last look found under the name `program`.
  reports::Watched usage_of(const std::string& program) const;

 private:
  struct Member {
    std::uint64_t start_tick = 0;
    std::uint64_t ticks = 0;
    std::optional<IoBytes> io;  ///< hidden for other users' processes
  };

  struct Group {
    std::map<int, Member> members;
    double ticks = 0;  // since the look before
    std::optional<IoBytes> io;
    Bytes resident;
  };

  bool is_named(int id, const ProcessStat& stat, std::string_view program) const;
  void add(int id, const ProcessStat& stat, const Group& before, Group& group) const;

  std::filesystem::path proc_;
  std::map<std::string, Group> groups_;
  std::vector<int> ids_;                    // all at the last look, rising
  RefreshTimer full_search_{Seconds{4.5}};  // a process takes a new name when it starts another program
  std::optional<Instant> last_look_;
  Seconds span_{};
};

}  // namespace blomers::subagents::kernel
