// Reads a device's file systems and disks from HOST-RESOURCES-MIB, UCD-SNMP-MIB and UCD-DISKIO-MIB.
#include <limits>
#include <map>
#include <utility>

#include "subagents/smi/device_counters.hpp"
#include "subagents/smi/device_source.hpp"
#include "subagents/smi/host_storage.hpp"

namespace blomers::snmp {
namespace {

/// Each size has its high 32 bits in the column that follows.
enum DskColumn : std::uint32_t {
  dsk_path = 2,
  dsk_device = 3,
  dsk_total = 11,
  dsk_avail = 13,
  dsk_used = 15
};
/// All that snmpd before 5.5 has. They stop at 2 TiB.
enum NarrowDskColumn : std::uint32_t { narrow_total = 6, narrow_avail = 7, narrow_used = 8 };
enum DiskIoColumn : std::uint32_t {
  io_device = 2,
  io_reads = 5,
  io_writes = 6,
  io_read = 12,
  io_written = 13
};

Oid dsk_column(std::uint32_t column) {
  return ucd_oid({9, 1, column});
}

Oid disk_io_column(DiskIoColumn column) {
  return ucd_oid({13, 15, 1, 1, column});
}

/// Windows follows the drive with " Label:Data  Serial Number 1a2b3c4d", which changes when it is relabelled.
std::string mount_point_of(const std::string& description) {
  const bool drive = description.size() > 3 && description.compare(1, 3, ":\\ ") == 0;
  return drive ? description.substr(0, 3) : description;
}

bool is_sound(const reports::FileSystem& found) {
  return found.total > Bytes{} && found.available <= found.total && found.used <= found.total;
}

/// dskTable lists the mounts that snmpd is configured to watch. Unlike hrStorageTable, it knows of
/// reserved blocks and does not overflow.
void refine_from_dsk_table(const Answers& answers, std::vector<reports::FileSystem>& file_systems) {
  std::map<std::string, std::size_t> positions;
  for (const reports::FileSystem& known : file_systems) positions.emplace(known.name, positions.size());
  for (const std::uint32_t row : answers.rows(dsk_column(dsk_path))) {
    const auto size = [&](DskColumn column) -> reports::Size {
      const reports::Count low = answers.number(below(dsk_column(column), {row}));
      const reports::Count high = answers.number(below(dsk_column(column + 1), {row}));
      return low && high ? size_in_units(*high << 32 | *low, 1024) : std::nullopt;
    };
    reports::FileSystem found{.name = answers.text(below(dsk_column(dsk_path), {row})),
                              .device = answers.text(below(dsk_column(dsk_device), {row})),
                              .total = size(dsk_total),
                              .available = size(dsk_avail),
                              .used = size(dsk_used)};
    if (!is_sound(found) || found.name.empty()) continue;
    const auto [at, added] = positions.emplace(found.name, file_systems.size());
    if (added) file_systems.emplace_back();
    file_systems[at->second] = std::move(found);
  }
}

std::vector<reports::FileSystem> from_narrow_dsk_table(const Answers& answers) {
  std::vector<reports::FileSystem> file_systems;
  DistinctNames names;
  for (const std::uint32_t row : answers.rows(dsk_column(narrow_total))) {
    const auto size = [&](NarrowDskColumn column) -> reports::Size {
      const reports::Count count = answers.number(below(dsk_column(column), {row}));
      return count == std::uint64_t{std::numeric_limits<std::int32_t>::max()} ? std::nullopt
                                                                              : size_in_units(count, 1024);
    };
    reports::FileSystem found{.name = answers.text(below(dsk_column(dsk_path), {row})),
                              .device = answers.text(below(dsk_column(dsk_device), {row})),
                              .total = size(narrow_total),
                              .available = size(narrow_avail),
                              .used = size(narrow_used)};
    if (!is_sound(found)) continue;
    found.name = names.take(found.name, row);
    file_systems.push_back(std::move(found));
  }
  return file_systems;
}

std::vector<reports::FileSystem> from_areas(const std::vector<StorageArea>& areas, const auto& wanted) {
  std::vector<reports::FileSystem> file_systems;
  DistinctNames names;
  for (const StorageArea& area : areas) {
    if (!wanted(area) || area.size <= Bytes{}) continue;
    reports::FileSystem found{.name = names.take(mount_point_of(area.description), area.index),
                              .total = area.size,
                              .used = area.used};
    if (area.used) found.available = *area.size - *area.used;
    file_systems.push_back(std::move(found));
  }
  return file_systems;
}

bool is_fixed(const StorageArea& area) {
  return area.type == StorageType::fixed_disk || area.type == StorageType::flash;
}

/// What an appliance with no fixed disk runs from, and disks that are listed as "other".
bool stands_in_for_disk(const StorageArea& area) {
  return area.type == StorageType::ram_disk || area.type == StorageType::removable_disk ||
         (area.type == StorageType::other && describes_file_system(area.description));
}

std::vector<reports::FileSystem> read_file_systems(const Answers& answers) {
  const std::vector<StorageArea> areas = storage_areas(answers);
  std::vector<reports::FileSystem> file_systems = from_areas(areas, is_fixed);
  refine_from_dsk_table(answers, file_systems);
  if (file_systems.empty()) file_systems = from_areas(areas, stands_in_for_disk);
  if (file_systems.empty()) file_systems = from_narrow_dsk_table(answers);
  return file_systems;
}

class StorageDeviceSource final : public DeviceSource {
 public:
  Query query() const override {
    Query query{RebootDetector::instances(), storage_columns()};
    query.columns.push_back(dsk_column(dsk_path));
    query.columns.push_back(dsk_column(dsk_device));
    for (const std::uint32_t low : {dsk_total, dsk_avail, dsk_used}) {
      query.columns.push_back(dsk_column(low));
      query.columns.push_back(dsk_column(low + 1));
    }
    for (const NarrowDskColumn column : {narrow_total, narrow_avail, narrow_used})
      query.columns.push_back(dsk_column(column));
    for (const DiskIoColumn column : {io_device, io_reads, io_writes, io_read, io_written}) {
      query.columns.push_back(disk_io_column(column));
    }
    return query;
  }

  reports::Reading read(const Answers& answers, Instant now) override {
    if (boot_.rebooted(answers, now)) counters_.clear();
    reports::Storage storage{read_file_systems(answers), read_disks(answers, now)};
    if (storage.file_systems.empty() && storage.disks.empty()) {
      return missing_objects("fixed disk in hrStorageTable or dskTable");
    }
    return {std::move(storage)};
  }

 private:
  struct DiskCounters {
    CachedCounter read, written, reads, writes;
  };

  std::vector<reports::Disk> read_disks(const Answers& answers, Instant now) {
    auto before = std::exchange(counters_, {});
    std::vector<reports::Disk> disks;
    DistinctNames names;
    for (const std::uint32_t row : answers.rows(disk_io_column(io_device))) {
      const auto cell = [&](DiskIoColumn column) { return below(disk_io_column(column), {row}); };
      // Linux lists every loop and RAM device, most of which are never used.
      if (answers.number(cell(io_reads)) == 0U && answers.number(cell(io_writes)) == 0U) continue;
      reports::Disk disk{.name = names.take(answers.text(cell(io_device)), row)};
      DiskCounters& counters = counters_[disk.name] = before[disk.name];
      disk.read_rate = counters.read.throughput(answers.value(cell(io_read)), now);
      disk.write_rate = counters.written.throughput(answers.value(cell(io_written)), now);
      disk.reads = counters.reads.rate(answers.value(cell(io_reads)), now);
      disk.writes = counters.writes.rate(answers.value(cell(io_writes)), now);
      disks.push_back(std::move(disk));
    }
    return disks;
  }

  RebootDetector boot_;
  std::map<std::string, DiskCounters> counters_;
};

}  // namespace

std::unique_ptr<DeviceSource> make_storage_device_source() {
  return std::make_unique<StorageDeviceSource>();
}

}  // namespace blomers::snmp
