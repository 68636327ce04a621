#include "dispatch/supervisor/process_tree.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>

#include "core/file.hpp"
#include "core/text.hpp"

namespace blomers::dispatch {
namespace {

struct ProcessUse {
  pid_t id = 0;
  std::int64_t ticks = 0;
  std::int64_t pages = 0;
};

/// Empty if the process has gone.
std::string process_file(pid_t id, std::string_view name) {
  const FileDescriptor file(::open(fmt::format("/proc/{}/{}", id, name).c_str(), O_RDONLY | O_CLOEXEC));
  std::string text(2048, '\0');
  text.resize(std::max<ssize_t>(0, ::read(file.get(), text.data(), text.size())));
  return text;
}

/// The size that follows `label` in one of a process's files.
Bytes labelled_size(pid_t id, std::string_view file, std::string_view label) {
  const std::string text = process_file(id, file);
  const std::vector<std::string_view> words = split(text);
  const auto found = std::ranges::find(words, label);
  return kibibytes(words.end() - found > 1 ? parse_number<std::int64_t>(found[1]).value_or(0) : 0);
}

void add_process(pid_t id, std::multimap<pid_t, ProcessUse>& by_parent) {
  const std::string text = process_file(id, "stat");
  // The name may hold anything. After it come the fields of proc(5) from the third on.
  const std::vector<std::string_view> fields = split(std::string_view(text).substr(text.rfind(')') + 1));
  if (fields.size() < 22) return;
  const auto field = [&](int number) { return parse_number<std::int64_t>(fields[number - 3]).value_or(0); };
  by_parent.emplace(field(4), ProcessUse{id, field(14) + field(15) + field(16) + field(17), field(24)});
}

}  // namespace

Descendants ProcessTree::scan() {
  std::multimap<pid_t, ProcessUse> by_parent;
  std::unordered_set<pid_t> unrelated;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const std::optional<pid_t> id = parse_number<pid_t>(entry.path().filename().native());
    if (!id) continue;
    unrelated.insert(*id);
    if (!unrelated_.contains(*id)) add_process(*id, by_parent);
  }
  Descendants tree;
  for (std::vector<pid_t> parents{::getpid()}; !parents.empty();) {
    const auto children = by_parent.extract(parents.back());
    if (!children) {
      parents.pop_back();
      continue;
    }
    const ProcessUse& use = children.mapped();
    parents.push_back(use.id);
    unrelated.erase(use.id);
    tree.ids.push_back(use.id);
    tree.cpu += Seconds{static_cast<double>(use.ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK))};
    tree.resident.count += use.pages * ::sysconf(_SC_PAGESIZE);
  }
  unrelated_ = std::move(unrelated);
  return tree;
}

Bytes proportional_memory(const Descendants& tree) {
  Bytes total;
  for (const pid_t id : tree.ids) total = total + labelled_size(id, "smaps_rollup", "Pss:");
  return total.count > 0 ? total : tree.resident;
}

Bytes own_peak_memory() {
  // The kernel's counts are per processor, and so a little loose.
  return labelled_size(::getpid(), "status", "VmHWM:") + mebibytes(1);
}

void signal_tree(int number) {
  for (const pid_t id : ProcessTree().scan().ids) ::kill(id, number);
}

}  // namespace blomers::dispatch
