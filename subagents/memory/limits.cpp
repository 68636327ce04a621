#include "subagents/memory/limits.hpp"

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {
namespace {

reports::Size read_size(KernelFile& file) {
  return size_of(first_number(file.read()));
}

reports::Size lower_of(reports::Size a, reports::Size b) {
  return a && (!b || *a < *b) ? a : b;
}

}  // namespace

void MemoryLimits::find_files() {
  const OwnCgroup::Ancestry ancestry = cgroup_.ancestry("memory");
  unified_ = ancestry.unified;
  levels_.clear();
  for (const std::filesystem::path& folder : ancestry.folders) {
    const auto file = [&](const char* version_2, const char* version_1) {
      const char* name = unified_ ? version_2 : version_1;
      return name == nullptr ? KernelFile() : KernelFile(folder / name);
    };
    levels_.push_back({.limit_file = file("memory.max", "memory.limit_in_bytes"),
                       .throttle_file = file("memory.high", nullptr),
                       .swap_limit_file = file("memory.swap.max", "memory.memsw.limit_in_bytes"),
                       .swap_usage_file = file("memory.swap.current", "memory.stat"),
                       .use = CgroupMemory(folder, unified_)});
  }
  inherited_limit_ =
      size_of(number_after(read_once(ancestry.folders.back() / "memory.stat"), "hierarchical_memory_limit"));
  if (inherited_limit_ == read_size(levels_.back().limit_file)) inherited_limit_.reset();
}

void MemoryLimits::refresh() {
  if (cgroup_.moved()) find_files();
  for (Level& level : levels_) {
    level.limit = lower_of(read_size(level.limit_file), read_size(level.throttle_file));
    level.swap_limit = unified_ || level.limit ? read_size(level.swap_limit_file) : std::nullopt;
    if (!unified_ && level.swap_limit) level.swap_limit = std::max(*level.swap_limit - *level.limit, Bytes{});
  }
  levels_.back().limit = lower_of(levels_.back().limit, inherited_limit_);
}

reports::Size MemoryLimits::lowest() const {
  reports::Size limit;
  for (const Level& level : levels_) limit = lower_of(limit, level.limit);
  return limit;
}

void MemoryLimits::apply(reports::Memory& memory) {
  const reports::Size machine = memory.total;
  for (Level& level : levels_) {
    apply_swap_limit(level, memory);
    if (!level.limit || level.limit >= machine) continue;
    const std::optional<CgroupMemory::Use> use = level.use.read();
    memory.available =
        lower_of(memory.available, std::max(*level.limit - (use ? use->needed : Bytes{}), Bytes{}));
    if (level.limit >= memory.total) continue;
    memory.total = memory.limit = level.limit;
    memory.cached = use ? std::min(use->cached, level.limit) : std::nullopt;
  }
}

void MemoryLimits::apply_swap_limit(Level& level, reports::Memory& memory) const {
  if (!level.swap_limit || level.swap_limit >= memory.swap_total) return;
  const reports::Size used = unified_ ? read_size(level.swap_usage_file)
                                      : size_of(number_after(level.swap_usage_file.read(), "total_swap"));
  memory.swap_total = level.swap_limit;
  memory.swap_free =
      lower_of(memory.swap_free, std::max(*level.swap_limit - used.value_or(Bytes{}), Bytes{}));
}

}  // namespace blomers::subagents::kernel
