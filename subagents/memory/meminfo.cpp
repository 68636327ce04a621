#include "subagents/memory/meminfo.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {
namespace {

using reports::Size;

/// `droppable` is the cache that the kernel can drop.
Size trusted_available(Bytes total, Size stated, Size free, Bytes droppable) {
  // A container that is shown its own total may be shown the rest of its host's figures.
  if (stated > total) return std::min(free.value_or(total), total);
  if (!free || *free > total) return stated || !free ? stated : total;
  // The kernel's reserves can put the truth a little below what is free, but not far below.
  if (stated > Bytes{} && *free - *stated < Bytes{total.count / 5}) return stated;
  return *free + droppable <= total ? *free + droppable : *free;
}

/// A line is a name, a type and a value.
Size arc_size(std::string_view arcstats, std::string_view name) {
  while (!arcstats.empty()) {
    std::string_view line = take_line(arcstats);
    if (take_field(line) != name) continue;
    skip_fields(line, 1);
    return size_of(take_number(line));
  }
  return std::nullopt;
}

}  // namespace

reports::Memory parse_meminfo(std::string_view text) {
  reports::Memory memory;
  Size free, buffers, shared, reclaimable;
  const std::array<std::pair<std::string_view, Size*>, 9> wanted{{{"MemTotal", &memory.total},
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
  if (memory.total <= none) return {};
  if (memory.cached) memory.cached = *memory.cached + buffers.value_or(none) + reclaimable.value_or(none);
  if (memory.cached > memory.total) memory.cached.reset();
  // Shared memory is counted as cache, but cannot be dropped.
  const Bytes droppable = std::max(memory.cached.value_or(none) - shared.value_or(none), none);
  memory.available = trusted_available(*memory.total, memory.available, free, droppable);
  memory.swap_free = std::min(memory.swap_free, memory.swap_total);
  return memory;
}

void add_zfs_cache(std::string_view arcstats, reports::Memory& memory) {
  const Size size = arc_size(arcstats, "size");
  // One that is larger than our memory is that of a container's host.
  if (!size || !memory.available || size > memory.total) return;
  const Bytes default_floor{memory.total->count / 32};
  const Bytes kept = std::min(arc_size(arcstats, "c_min").value_or(default_floor), *size);
  const Bytes reclaimable = std::clamp(*memory.total - *memory.available - kept, Bytes{}, *size - kept);
  memory.available = *memory.available + reclaimable;
  if (memory.cached) memory.cached = std::min(*memory.cached + reclaimable, *memory.total);
}

}  // namespace blomers::subagents::kernel
