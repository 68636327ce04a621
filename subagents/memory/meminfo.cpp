#include "subagents/memory/meminfo.hpp"

#include <array>

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {

reports::Memory parse_meminfo(std::string_view text) {
  reports::Memory memory;
  reports::Size free, buffers, shared, reclaimable;
  const std::array<std::pair<std::string_view, reports::Size*>, 9> wanted{
      {{"MemTotal", &memory.total},
       {"MemFree", &free},
       {"MemAvailable", &memory.available},
       {"Buffers", &buffers},
       {"Cached", &memory.cached},
       {"SwapTotal", &memory.swap_total},
       {"SwapFree", &memory.swap_free},
       {"Shmem", &shared},
       {"SReclaimable", &reclaimable}}};
  for (std::size_t found = 0; found < wanted.size() && !text.empty();) {
    std::string_view line = take_line(text);
    const std::string_view key = take_until(line, ':');
    for (const auto& [name, size] : wanted) {
      if (key != name || *size) continue;
      *size = size_of(take_number(line), 1024);
      ++found;
    }
  }

  const Bytes none;
  if (memory.cached) memory.cached = *memory.cached + buffers.value_or(none) + reclaimable.value_or(none);
  // Shared memory is counted as cache, but cannot be dropped.
  if (!memory.available && free) {
    memory.available = *free + std::max(memory.cached.value_or(none) - shared.value_or(none), none);
  }
  if (memory.available && memory.total) memory.available = std::min(*memory.available, *memory.total);
  return memory;
}

}  // namespace blomers::subagents::kernel
