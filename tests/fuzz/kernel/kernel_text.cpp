// Gives the same bytes to every parser of the kernel's and the package systems' text.
#include <cstdlib>

#include "core/encoding.hpp"
#include "subagents/cpu/parsers.hpp"
#include "subagents/gpu/drm_cards.hpp"
#include "subagents/gpu/process_owners.hpp"
#include "subagents/kernel/cgroup.hpp"
#include "subagents/kernel/item_name.hpp"
#include "subagents/kernel/pressure.hpp"
#include "subagents/kernel/process_parsers.hpp"
#include "subagents/kernel/utmp.hpp"
#include "subagents/memory/meminfo.hpp"
#include "subagents/network/net_dev.hpp"
#include "subagents/software/parsers.hpp"
#include "subagents/storage/diskstats.hpp"
#include "subagents/storage/volumes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers::subagents::kernel;
  const std::string_view text(reinterpret_cast<const char*>(data), size);

  CpuTimes times;
  parse_stat(text, times);
  parse_cpuinfo(text);
  parse_processor_list(text);
  parse_membership(text, "cpu");
  if (parse_pressure(text).some > 1) std::abort();
  blomers::reports::Memory memory = parse_meminfo(text);
  add_zfs_cache(text, memory);
  if (memory.available > memory.total || memory.cached > memory.total || memory.swap_free > memory.swap_total)
    std::abort();
  if (!blomers::is_utf8(item_name(text))) std::abort();
  parse_utmp(text);
  parse_process_io(text);
  parse_net_dev(text);
  std::vector<DiskCounts> disks;
  parse_diskstats(text, disks);
  choose_volumes(parse_mounts(text), "/var/tmp");
  parse_process_stat(text);
  blomers::subagents::parse_parent(text);
  blomers::subagents::find_pci_name(text, "1002", "744c");
  parse_cgroup_io(text);
  parse_rpm_listing(text);
  parse_os_release(text);
  version_in_path(text);

  DpkgStatusParser whole;
  DpkgStatusParser halves;
  whole.take(text);
  halves.take(text.substr(0, size / 2));
  halves.take(text.substr(size / 2));
  if (whole.finish() != halves.finish()) std::abort();
  return 0;
}
