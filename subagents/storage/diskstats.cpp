#include "subagents/storage/diskstats.hpp"

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {
namespace {

/// "sda1" of "sda" and "nvme0n1p1" of "nvme0n1", but not "dm-10" of "dm-1".
bool is_partition_of(std::string_view name, std::string_view disk) {
  if (disk.empty() || !name.starts_with(disk)) return false;
  name.remove_prefix(disk.size());
  const bool ends_in_digit = disk.back() >= '0' && disk.back() <= '9';
  if (ends_in_digit && !name.starts_with('p')) return false;
  return parse_number<unsigned>(name.substr(ends_in_digit ? 1 : 0)).has_value();
}

}  // namespace

void parse_diskstats(std::string_view text, std::vector<DiskCounts>& disks) {
  disks.clear();
  std::string_view whole;  // partitions follow their disk
  while (!text.empty()) {
    std::string_view line = take_line(text);
    skip_fields(line, 2);
    DiskCounts disk{.name = take_field(line)};
    if (is_partition_of(disk.name, whole)) continue;
    whole = disk.name;
    if (disk.name.starts_with("ram")) continue;

    const auto take = [&](std::uint64_t& value, int skipped_after) {
      const std::optional<std::uint64_t> number = take_number(line);
      skip_fields(line, skipped_after);
      value = number.value_or(0);
      return number.has_value();
    };
    if (take(disk.reads, 1) && take(disk.sectors_read, 1) && take(disk.writes, 1) &&
        take(disk.sectors_written, 2) && take(disk.busy_milliseconds, 0)) {
      disks.push_back(disk);
    }
  }
}

}  // namespace blomers::subagents::kernel
