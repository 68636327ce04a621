#include "dispatch/supervisor/tasks/process_table.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "subagents/kernel/kernel_file.hpp"

namespace blomers::dispatch {
namespace {

/// Empty if the process has gone.
std::string process_file(pid_t id, std::string_view name) {
  const FileDescriptor file(::open(fmt::format("/proc/{}/{}", id, name).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 2048> text;
  return {text.data(),
          static_cast<std::size_t>(std::max<ssize_t>(0, ::read(file.get(), text.data(), text.size())))};
}

ProcessTag tag_of(pid_t id) {
  rlimit locks{};
  return ::prlimit(id, RLIMIT_LOCKS, nullptr, &locks) == 0 ? locks.rlim_cur : no_tag;
}

}  // namespace

void take_tag(ProcessTag tag) {
  rlimit locks{};
  ::getrlimit(RLIMIT_LOCKS, &locks);
  locks.rlim_cur = tag;
  ::setrlimit(RLIMIT_LOCKS, &locks);
}

std::optional<ProcessStat> read_process_stat(pid_t id) {
  const std::string text = process_file(id, "stat");
  // The name may hold anything. After it come the fields of proc(5) from the third on.
  const std::vector<std::string_view> fields = split(std::string_view(text).substr(text.rfind(')') + 1), " ");
  if (fields.size() < 22) return std::nullopt;
  const auto field = [&](int number) { return parse_number<std::int64_t>(fields[number - 3]).value_or(0); };
  const auto ticks = static_cast<double>(field(14) + field(15) + field(16) + field(17));
  return ProcessStat{.zombie = fields[0] == "Z",
                     .parent = static_cast<pid_t>(field(4)),
                     .group = static_cast<pid_t>(field(5)),
                     .session = static_cast<pid_t>(field(6)),
                     .start_ticks = field(22),
                     .cpu = Seconds{ticks / static_cast<double>(::sysconf(_SC_CLK_TCK))},
                     .resident = {field(24) * ::sysconf(_SC_PAGESIZE)}};
}

std::optional<Bytes> proportional_memory(const std::vector<pid_t>& ids) {
  Bytes total;
  for (const pid_t id : ids) {
    const std::string text = process_file(id, "smaps_rollup");
    const std::vector<std::string_view> words = split(text);
    const auto label = std::ranges::find(words, "Pss:");
    if (words.end() - label > 1) total = total + kibibytes(parse_number<std::int64_t>(label[1]).value_or(0));
  }
  return total.count > 0 ? std::optional(total) : std::nullopt;
}

std::optional<std::vector<pid_t>> own_children() {
  // Orphans go to the first thread, and the others start no process.
  const std::string text =
      subagents::kernel::read_once(fmt::format("/proc/self/task/{}/children", ::getpid()));
  std::vector<pid_t> children;
  for (const std::string_view word : split(text)) children.push_back(parse_number<pid_t>(word).value_or(0));
  // A supervisor that has started a task has a launcher.
  return children.empty() ? std::nullopt : std::optional(std::move(children));
}

void ProcessTable::adopt_task(ProcessTag tag) {
  add_task(tag);
  processes_.clear();  // its processes have been taken for unrelated ones
}

void ProcessTable::set_leader(ProcessTag tag, pid_t leader) {
  tasks_.at(tag).leader = leader;
  leaders_[leader] = tag;
  processes_.erase(leader);  // a scan may have seen it before it took its tag
}

void ProcessTable::remove_task(ProcessTag tag) {
  const auto task = tasks_.extract(tag);
  const auto leader = task ? leaders_.find(task.mapped().leader) : leaders_.end();
  if (leader != leaders_.end() && leader->second == tag) leaders_.erase(leader);
}

void ProcessTable::scan() {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir("/proc"), ::closedir);
  if (!folder) throw_errno("cannot read /proc");
  ++scans_;
  for (auto& [tag, group] : tasks_) group.members.clear();
  while (const dirent* entry = ::readdir(folder.get())) {
    const std::optional<pid_t> id = parse_number<pid_t>(entry->d_name);
    if (!id) continue;
    Process& process = processes_[*id];
    if (process.inode != entry->d_ino) process = {entry->d_ino, owner_of(*id)};
    process.last_scan = scans_;
    if (const auto task = tasks_.find(process.owner); task != tasks_.end())
      task->second.members.push_back(*id);
  }
  std::erase_if(processes_, [this](const auto& entry) { return entry.second.last_scan != scans_; });
}

ProcessTag ProcessTable::owner_of(pid_t id) const {
  while (id > 1) {
    if (const ProcessTag tag = tag_of(id); tasks_.contains(tag)) return tag;
    const std::optional<ProcessStat> stat = read_process_stat(id);
    if (!stat) break;
    for (const pid_t leader : {stat->group, stat->session}) {
      if (const auto led = leaders_.find(leader); led != leaders_.end()) return led->second;
    }
    id = stat->parent;
    const auto parent = processes_.find(id);
    if (parent != processes_.end() && parent->second.last_scan == scans_) return parent->second.owner;
  }
  return no_tag;
}

}  // namespace blomers::dispatch
