#include "subagents/storage/disks.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/rates.hpp"

namespace blomers::subagents::kernel {

void Disks::follow_hot_plug() {
  std::map<std::string_view, const Known*> before;
  for (const Known& known : known_) before.emplace(known.name, &known);

  std::set<std::string_view> names;
  std::vector<Known> after;
  after.reserve(counts_.size());
  for (const DiskCounts& disk : counts_) {
    const auto same = before.find(disk.name);
    Known& known = after.emplace_back(same != before.end() ? *same->second : Known{std::string(disk.name)});
    const std::optional<std::uint64_t> size =
        first_number(read_once(root_ / "sys/block" / disk.name / "size"));
    known.present = names.insert(disk.name).second && (size ? *size > 0 : !disk.name.starts_with("loop"));
  }
  known_ = std::move(after);
}

std::vector<reports::Disk> Disks::measure(Instant now) {
  parse_diskstats(diskstats_.read(), counts_);
  if (std::exchange(changed_, false) ||
      !std::ranges::equal(known_, counts_, {}, &Known::name, &DiskCounts::name)) {
    follow_hot_plug();
  }

  std::vector<reports::Disk> disks;
  disks.reserve(known_.size());
  for (std::size_t at = 0; at < known_.size(); ++at) {
    Known& known = known_[at];
    const DiskCounts& counts = counts_[at];
    if (!known.present) continue;
    const std::optional<double> busy = known.busy_milliseconds.rate(counts.busy_milliseconds, now);
    disks.push_back(
        {.name = known.name,
         .read_rate = throughput(known.sectors_read.rate(counts.sectors_read, now), sector_bytes),
         .write_rate = throughput(known.sectors_written.rate(counts.sectors_written, now), sector_bytes),
         .reads = known.reads.rate(counts.reads, now),
         .writes = known.writes.rate(counts.writes, now),
         .busy = busy ? reports::Share(std::min(*busy / 1000, 1.0)) : std::nullopt});
  }
  return disks;
}

}  // namespace blomers::subagents::kernel
