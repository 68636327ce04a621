// Gives the same bytes to every parser of the kernel's and the package systems' text.
#include <cstdlib>

#include "subagents/cpu/parsers.hpp"
#include "subagents/gpu/drm_cards.hpp"
#include "subagents/gpu/process_owners.hpp"
#include "subagents/kernel/cgroup.hpp"
#include "subagents/kernel/pressure.hpp"
#include "subagents/memory/meminfo.hpp"
#include "subagents/network/net_dev.hpp"
#include "subagents/software/parsers.hpp"
#include "subagents/storage/diskstats.hpp"
#include "subagents/storage/volumes.hpp"
#include "subagents/watch/parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers::subagents::kernel;
  const std::string_view text(reinterpret_cast<const char*>(data), size);

  CpuTimes times;
  parse_stat(text, times);
  parse_cpuinfo(text);
  parse_processor_list(text);
  parse_membership(text, "cpu");
  if (parse_pressure(text).some > 1) std::abort();
  if (const auto memory = parse_meminfo(text); memory.total && memory.available > memory.total) std::abort();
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
