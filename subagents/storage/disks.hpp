// Measures the work of each disk.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reports/counter.hpp"
#include "subagents/kernel/kernel_file.hpp"
#include "subagents/storage/diskstats.hpp"

namespace blomers::subagents::kernel {

class Disks {
 public:
  explicit Disks(const std::filesystem::path& root) : root_(root), diskstats_(root / "proc/diskstats") {}

  std::vector<reports::Disk> measure(Instant now);

  /// The kernel announced a change to some disk.
  void note_change() { changed_ = true; }

  bool live() const { return diskstats_.live(); }

 private:
  struct Known {
    std::string name;
    bool present = true;  ///< the kernel also lists empty drives, and loop devices with no file
    Counter reads;
    Counter sectors_read;
    Counter writes;
    Counter sectors_written;
    Counter busy_milliseconds;
  };

  void follow_hot_plug();

  std::filesystem::path root_;
  KernelFile diskstats_;
  std::vector<DiskCounts> counts_;
  std::vector<Known> known_;  ///< in the order of `counts_`
  bool changed_ = false;
};

}  // namespace blomers::subagents::kernel
