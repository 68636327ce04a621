// The subtree blomersStorage of BLOMERS-MIB.
#include "subagents/smi/conventions.hpp"
#include "subagents/smi/resource_tables.hpp"

namespace blomers::snmp {

std::vector<Table> mib_tables(const reports::Storage& storage) {
  using reports::Disk;
  using reports::FileSystem;
  using reports::Storage;
  const Oid root = subtree_of(reports::Resource::storage);
  const std::vector<Column<Storage>> scalars{
      [](const Storage& s) { return as_gauge(s.file_systems.size()); },
      [](const Storage& s) { return as_gauge(s.disks.size()); },
      [](const Storage& s) { return as_share(s.pressure.some); },
      [](const Storage& s) { return as_share(s.pressure.full); },
  };
  const std::vector<Column<FileSystem>> file_system_columns{
      [](const FileSystem& f) { return as_text(f.name); },
      [](const FileSystem& f) { return as_status(f.status); },
      [](const FileSystem& f) { return as_text(f.device); },
      [](const FileSystem& f) { return as_text(f.type); },
      [](const FileSystem& f) { return as_truth(f.read_only); },
      [](const FileSystem& f) { return as_size(f.total); },
      [](const FileSystem& f) { return as_size(f.available); },
      [](const FileSystem& f) { return as_size(f.used); },
      [](const FileSystem& f) { return as_share(used_share(f)); },
      [](const FileSystem& f) { return as_counter(f.inodes); },
      [](const FileSystem& f) { return as_counter(f.inodes_available); },
  };
  const std::vector<Column<Disk>> disk_columns{
      [](const Disk& d) { return as_text(d.name); },
      [](const Disk& d) { return as_status(d.status); },
      [](const Disk& d) { return as_throughput(d.read_rate); },
      [](const Disk& d) { return as_throughput(d.write_rate); },
      [](const Disk& d) { return as_gauge(d.reads, 100); },
      [](const Disk& d) { return as_gauge(d.writes, 100); },
      [](const Disk& d) { return as_share(d.busy); },
  };
  return {Table(below(root, {1}), storage, scalars),
          Table(below(root, {2}), storage.file_systems, indexes_by_name(storage.file_systems),
                file_system_columns),
          Table(below(root, {3}), storage.disks, indexes_by_name(storage.disks), disk_columns)};
}

}  // namespace blomers::snmp
