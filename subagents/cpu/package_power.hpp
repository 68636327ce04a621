// Measures the power that the processor packages draw, from RAPL's counters of energy.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "subagents/kernel/kernel_file.hpp"

namespace blomers::subagents::kernel {

/// Most kernels let only root read the counters. Then, or with no RAPL, it costs nothing after the start.
class PackagePower {
 public:
  explicit PackagePower(const std::filesystem::path& root);

  /// The mean since the last call, in watts. Nothing unless every package was read both times.
  std::optional<double> read(Instant now);

 private:
  struct Package {
    KernelFile file;
    std::uint64_t range = 0;  ///< at which its counter wraps; all are in microjoules
    std::optional<std::uint64_t> last;
  };

  std::vector<Package> packages_;
  Instant read_;
};

}  // namespace blomers::subagents::kernel
