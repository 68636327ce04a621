#include "subagents/gpu/process_owners.hpp"

#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/kernel_file.hpp"

namespace blomers::subagents {
namespace {

bool is_supervisor(std::string_view command_line) {
  kernel::take_until(command_line, '\0');
  return command_line.starts_with("--supervisor=");
}

/// A supervisor adopts its tasks' orphans, so they stay below it.
bool descends_from_supervisor(unsigned pid, const std::filesystem::path& root) {
  constexpr int deepest = 64;
  for (int depth = 0; depth < deepest && pid > 1; ++depth) {
    const std::filesystem::path folder = root / "proc" / std::to_string(pid);
    if (is_supervisor(kernel::read_once(folder / "cmdline"))) return true;
    pid = parse_parent(kernel::read_once(folder / "stat")).value_or(0);
  }
  return false;
}

}  // namespace

std::optional<unsigned> parse_parent(std::string_view stat) {
  const std::size_t name_end = stat.rfind(')');  // the name may hold anything
  if (name_end == std::string_view::npos) return std::nullopt;
  stat.remove_prefix(name_end + 1);
  kernel::skip_fields(stat, 1);
  return kernel::take_number<unsigned>(stat);
}

void attribute_processes(std::span<const GpuProcess> processes, const std::filesystem::path& root,
                         reports::Gpu& gpu) {
  int tasks = 0;
  int others = 0;
  reports::Size memory = Bytes{};
  for (const GpuProcess& process : processes) {
    if (descends_from_supervisor(process.pid, root)) {
      ++tasks;
      memory = memory && process.memory ? kernel::size_of((*memory + *process.memory).count) : std::nullopt;
    } else if (!process.draws) {
      ++others;
    }
  }
  gpu.task_processes = tasks;
  gpu.other_processes = others;
  gpu.task_memory = memory;
}

}  // namespace blomers::subagents
