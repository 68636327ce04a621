#include "subagents/cpu/package_power.hpp"

#include <utility>

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {

PackagePower::PackagePower(const std::filesystem::path& root) {
  std::error_code ignored;
  for (const auto& zone : std::filesystem::directory_iterator(root / "sys/class/powercap", ignored)) {
    // AMD's have this name too. Other zones are a part of a package, the whole machine, or a second view.
    if (!zone.path().filename().string().starts_with("intel-rapl:") ||
        !read_once(zone.path() / "name").starts_with("package"))
      continue;
    packages_.push_back({KernelFile(zone.path() / "energy_uj"),
                         first_number(read_once(zone.path() / "max_energy_range_uj")).value_or(0)});
    if (!first_number(packages_.back().file.read())) {
      packages_.clear();
      return;
    }
  }
}

std::optional<double> PackagePower::read(Instant now) {
  // Beyond these, a counter may have wrapped twice, or was reset by a suspend.
  constexpr Seconds longest_span{120};
  constexpr double most_watts = 2000;
  const Seconds span = now - std::exchange(read_, now);
  bool complete = !packages_.empty() && span > Seconds{0} && span <= longest_span;
  double sum = 0;
  for (Package& package : packages_) {
    const std::optional<std::uint64_t> energy = first_number(package.file.read());
    const std::optional<std::uint64_t> before = std::exchange(package.last, energy);
    complete = complete && energy && before;
    if (!complete) continue;
    const double watts =
        static_cast<double>(*energy - *before + (*energy < *before ? package.range : 0)) / 1e6 / span.count();
    complete = watts <= most_watts;
    sum += watts;
  }
  // A virtual machine may have counters that never move.
  return complete && sum > 0 ? std::optional(sum) : std::nullopt;
}

}  // namespace blomers::subagents::kernel
