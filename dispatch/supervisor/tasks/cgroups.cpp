#include "dispatch/supervisor/tasks/cgroups.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "core/process/system.hpp"
#include "subagents/kernel/cgroup.hpp"
#include "subagents/kernel/fields.hpp"
#include "wire/net/identity.hpp"

namespace blomers::dispatch {
namespace {

namespace kernel = subagents::kernel;
using std::filesystem::path;

/// Under version 2, a cgroup that hands controllers down may hold no process itself.
constexpr const char* launchers_leaf = "launchers";

bool set_control(const path& folder, const char* name, std::string_view value) {
  if (folder.empty()) return false;
  const FileDescriptor file(::open((folder / name).c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  return file && write_all(file.get(), value);
}

std::string control(const path& folder, const char* name) {
  return folder.empty() ? "" : kernel::read_once(folder / name);
}

bool make_folder(const path& folder) {
  return ::mkdir(folder.c_str(), 0755) == 0 || errno == EEXIST;
}

/// A task may have made cgroups of its own.
void remove_depth_first(const path& folder) {
  if (::rmdir(folder.c_str()) == 0) return;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.is_directory(ignored)) remove_depth_first(entry);
  }
  ::rmdir(folder.c_str());
}

void add_members(const path& folder, std::vector<pid_t>& members) {
  const std::string text = control(folder, "cgroup.procs");
  for (const std::string_view word : split(text)) {
    // Those of another PID namespace are listed as 0.
    if (const pid_t id = parse_number<pid_t>(word).value_or(0); id > 0) members.push_back(id);
  }
  struct stat status {};
  if (::stat(folder.c_str(), &status) != 0 || status.st_nlink == 2) return;  // it has no child
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.is_directory(ignored)) add_members(entry, members);
  }
}

bool is_ours(const path& folder) {
  struct stat status {};
  return ::stat(folder.c_str(), &status) == 0 && status.st_uid == ::geteuid();
}

path user_folder_in(const path& node, bool is_slice) {
  if (node.empty()) return {};
  const std::string uid = std::to_string(::geteuid());
  if (!is_slice) {
    const path folder = node / ("user-" + uid);
    return make_folder(folder) && is_ours(folder) ? folder : path();
  }
  for (const std::string& instance : {uid, wire::user_name(::geteuid())}) {
    if (path unit = node / fmt::format("blomers-guest@{}.service", instance); is_ours(unit)) return unit;
  }
  return {};
}

/// To move a process takes the right to write to a cgroup above both ends, which only systemd has. It
/// moves a user's process into a delegated unit of the same user for the asking.
bool ask_systemd_to_move_us(const path& unit) {
  return run_program("busctl",
                     {"call", "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                      "org.freedesktop.systemd1.Manager", "AttachProcessesToUnit", "ssau", unit.filename(),
                      fmt::format("/{}", launchers_leaf), "1", std::to_string(::getpid())},
                     Seconds{5}, kibibytes(4))
             .status == ProgramResult::Status::succeeded;
}

}  // namespace

std::vector<path> CgroupFolders::distinct() const {
  std::vector<path> all;
  for (const path* folder : {&unified, &memory, &cpu}) {
    if (!folder->empty() && std::ranges::count(all, *folder) == 0) all.push_back(*folder);
  }
  return all;
}

CgroupFolders CgroupFolders::child(const std::string& name) const {
  const auto in = [&](const path& folder) { return folder.empty() ? folder : folder / name; };
  return {in(unified), in(memory), in(cpu)};
}

// One task's.

bool TaskCgroup::create() const {
  if (std::ranges::all_of(folders_.distinct(), make_folder)) return true;
  remove();
  return false;
}

bool TaskCgroup::exists() const {
  return std::ranges::all_of(folders_.distinct(), is_ours);
}

void TaskCgroup::remove() const {
  std::ranges::for_each(folders_.distinct(), remove_depth_first);
}

std::vector<std::string> TaskCgroup::entrances() const {
  std::vector<std::string> files;
  for (const path& folder : folders_.distinct()) files.push_back(folder / "cgroup.procs");
  return files;
}

/// Swap is limited too, or the task would only be pushed out to the owner's disk.
bool TaskCgroup::limit_memory(Bytes most) const {
  const std::string bytes = std::to_string(most.count);
  const bool unified = folders_.memory == folders_.unified;
  if (!set_control(folders_.memory, unified ? "memory.max" : "memory.limit_in_bytes", bytes)) return false;
  set_control(folders_.memory, unified ? "memory.swap.max" : "memory.memsw.limit_in_bytes",
              unified ? "0" : bytes);
  return true;
}

bool TaskCgroup::limit_cores(int most) const {
  constexpr std::int64_t period = 100'000;  // the kernel's default, in microseconds
  return folders_.cpu == folders_.unified
             ? set_control(folders_.cpu, "cpu.max", fmt::format("{} {}", most * period, period))
             : set_control(folders_.cpu, "cpu.cfs_quota_us", std::to_string(most * period));
}

bool TaskCgroup::set_frozen(bool frozen) const {
  return set_control(folders_.unified, "cgroup.freeze", frozen ? "1" : "0");
}

bool TaskCgroup::kill() const {
  return set_control(folders_.unified, "cgroup.kill", "1");
}

std::vector<pid_t> TaskCgroup::members() const {
  std::vector<pid_t> found;
  add_members(folders_.distinct().front(), found);
  return found;
}

std::optional<Seconds> TaskCgroup::cpu_time() const {
  const auto used = kernel::number_after(control(folders_.unified, "cpu.stat"), "usage_usec");
  return used ? std::optional(Seconds{static_cast<double>(*used) / 1e6}) : std::nullopt;
}

std::optional<Bytes> TaskCgroup::memory() const {
  const std::string text = control(folders_.memory, "memory.stat");
  const bool unified = folders_.memory == folders_.unified;
  const auto own = kernel::size_of(kernel::number_after(text, unified ? "anon" : "total_rss"));
  const auto shared = kernel::size_of(kernel::number_after(text, unified ? "shmem" : "total_shmem"));
  return own ? std::optional(*own + shared.value_or(Bytes{})) : std::nullopt;
}

bool TaskCgroup::had_oom_kill() const {
  const char* const file = folders_.memory == folders_.unified ? "memory.events" : "memory.oom_control";
  return kernel::number_after(control(folders_.memory, file), "oom_kill") > 0U;
}

bool TaskCgroup::reached_memory_limit() const {
  const auto number = [this](const char* name) {
    return kernel::first_number(control(folders_.memory, name));
  };
  if (folders_.memory == folders_.unified)
    return kernel::number_after(control(folders_.memory, "memory.events"), "oom") > 0U;
  // Pages are charged in batches, so the peak may stop a little short.
  return number("memory.max_usage_in_bytes") >= number("memory.limit_in_bytes").value_or(0) / 10 * 9;
}

// The node's and the user's.

NodeCgroup::NodeCgroup(const std::string& cgroup, const path& root) : is_slice_(cgroup.ends_with(".slice")) {
  const auto find = [&](std::string_view controller) {
    std::error_code ignored;
    const auto folder = kernel::find_hierarchy(root, controller).folder_of(cgroup);
    return folder && is_regular_file(*folder / "cgroup.procs", ignored) ? *folder : path();
  };
  // No controller has that name, so it gives the tree of version 2.
  if (cgroup.size() > 1) folders_ = {find("unified"), find("memory"), find("cpu")};
}

std::optional<bool> NodeCgroup::is_idle() const {
  const auto number = [this](const char* name) { return kernel::first_number(control(folders_.cpu, name)); };
  if (number("cpu.idle") == 1U) return true;
  // Before Linux 5.15, the least weight has to do. The usual ones are 100 and 1,024.
  if (const auto weight = number("cpu.weight")) return *weight <= 1;
  if (const auto shares = number("cpu.shares")) return *shares <= 10;
  return std::nullopt;
}

bool NodeCgroup::is_open_to_all() const {
  return folders_.unified.empty() && std::ranges::all_of(folders_.distinct(), [](const path& folder) {
           struct stat status {};
           return ::stat(folder.c_str(), &status) == 0 && (status.st_mode & S_IWOTH) != 0;
         });
}

CgroupFolders NodeCgroup::user_folders() const {
  return {user_folder_in(folders_.unified, is_slice_), user_folder_in(folders_.memory, is_slice_),
          user_folder_in(folders_.cpu, is_slice_)};
}

bool enter_user_cgroup(const CgroupFolders& user) {
  return std::ranges::all_of(user.distinct(), [](const path& folder) {
    const path leaf = folder / launchers_leaf;
    return make_folder(leaf) && (set_control(leaf, "cgroup.procs", "0") ||
                                 (folder.extension() == ".service" && ask_systemd_to_move_us(folder)));
  });
}

CgroupFolders delegate_controllers(CgroupFolders user) {
  const std::string residents = control(user.unified, "cgroup.procs");
  for (const std::string_view id : split(residents))
    set_control(user.unified / launchers_leaf, "cgroup.procs", id);
  for (const auto& [folder, request] : {std::pair{&user.memory, "+memory"}, {&user.cpu, "+cpu"}}) {
    if (*folder == user.unified && !set_control(user.unified, "cgroup.subtree_control", request))
      folder->clear();
  }
  return user;
}

}  // namespace blomers::dispatch
