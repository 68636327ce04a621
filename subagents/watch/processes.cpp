#include "subagents/watch/processes.hpp"

#include <unistd.h>

#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/kernel_file.hpp"

namespace blomers::subagents::kernel {

ProcessWatch::ProcessWatch(const std::filesystem::path& root, const std::vector<WatchTarget>& targets)
    : proc_(root / "proc") {
  for (const WatchTarget& target : targets) {
    if (target.kind == WatchTarget::Kind::process) groups_[target.match];
  }
}

bool ProcessWatch::is_named(int id, const ProcessStat& stat, std::string_view program) const {
  if (stat.name == program) return true;
  if (stat.name != program.substr(0, longest_process_name)) return false;
  // The whole name is in the first argument or, for a script, the second.
  const std::string command = read_once(proc_ / std::to_string(id) / "cmdline");
  std::string_view arguments = command;
  const auto next_is_program = [&] {
    const std::string_view path = take_until(arguments, '\0');
    return path.substr(path.rfind('/') + 1) == program;
  };
  const bool first = next_is_program();
  return first || next_is_program();
}

void ProcessWatch::add(int id, const ProcessStat& stat, const Group& before, Group& group) const {
  Member& member = group.members[id] = {stat.start_tick, stat.ticks};
  member.io = parse_process_io(read_once(proc_ / std::to_string(id) / "io"));
  group.resident = group.resident + size_of(stat.resident_pages, ::sysconf(_SC_PAGESIZE)).value_or(Bytes{});

  // All that a new process has used falls in this span. An older one that is found only now starts here.
  Member from = std::ranges::binary_search(ids_, id) ? member : Member{.io = IoBytes{}};
  const auto known = before.members.find(id);
  if (known != before.members.end() && known->second.start_tick == stat.start_tick) from = known->second;
  group.ticks += static_cast<double>(growth(from.ticks, member.ticks));
  if (!member.io || !from.io) return;
  const IoBytes sum = group.io.value_or(IoBytes{});
  group.io = IoBytes{sum.read + growth(from.io->read, member.io->read),
                     sum.written + growth(from.io->written, member.io->written)};
}

void ProcessWatch::look(Instant now) {
  if (groups_.empty()) return;
  const std::map<std::string, Group> before = groups_;
  for (auto& [program, group] : groups_) group = {};

  const bool full_search = full_search_.due(now);
  std::vector<int> ids = process_ids(proc_);
  for (const int id : ids) {
    const auto has_it = [id](const auto& entry) { return entry.second.members.contains(id); };
    if (!full_search && std::ranges::binary_search(ids_, id) && std::ranges::none_of(before, has_it))
      continue;
    const std::string text = read_once(proc_ / std::to_string(id) / "stat");
    const std::optional<ProcessStat> stat = parse_process_stat(text);
    if (!stat || stat->ended) continue;
    for (auto& [program, group] : groups_) {
      if (is_named(id, *stat, program)) add(id, *stat, before.at(program), group);
    }
  }
  ids_ = std::move(ids);
  span_ = now - last_look_.value_or(now);
  last_look_ = now;
}

reports::Watched ProcessWatch::usage_of(const std::string& program) const {
  const Group& group = groups_.at(program);
  reports::Watched usage{.processes = static_cast<int>(group.members.size())};
  if (group.members.empty()) {
    usage.status = reports::Status::absent;
    return usage;
  }
  usage.memory = group.resident;
  if (span_ <= Seconds{}) return usage;
  usage.cores = group.ticks / static_cast<double>(::sysconf(_SC_CLK_TCK)) / span_.count();
  if (group.io) {
    usage.read_rate = BytesPerSecond{static_cast<double>(group.io->read) / span_.count()};
    usage.write_rate = BytesPerSecond{static_cast<double>(group.io->written) / span_.count()};
  }
  return usage;
}

}  // namespace blomers::subagents::kernel
