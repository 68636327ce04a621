#include "subagents/system/source.hpp"

#include <cmath>
#include <deque>
#include <utility>

#include "core/log.hpp"
#include "subagents/kernel/cgroup.hpp"
#include "subagents/kernel/fields.hpp"
#include "subagents/system/logins.hpp"
#include "subagents/system/sensors.hpp"

namespace blomers::subagents::kernel {
namespace {

constexpr Seconds recent_span = std::chrono::minutes{10};

/// Whether `file` holds another boot's ID. Afterwards it holds this one's.
bool note_boot(const std::filesystem::path& root, const std::filesystem::path& file) {
  const std::string boot = read_once(root / "proc/sys/kernel/random/boot_id");
  if (file.empty() || boot.empty()) return false;
  const std::string before = read_once(file);
  if (before == boot) return false;
  log::failures_of([&] { replace_file(file, boot); });
  return !before.empty();
}

/// In a container, /proc/vmstat is the host's. Only there does the top cgroup have events.
std::filesystem::path oom_kills_file(const std::filesystem::path& root) {
  const std::filesystem::path events = find_hierarchy(root, "memory").folder / "memory.events";
  return number_after(read_once(events), "oom_kill") ? events : root / "proc/vmstat";
}

class KernelSystem final : public Source {
 public:
  explicit KernelSystem(const SourceOptions& options)
      : root_(options.root),
        uptime_(root_ / "proc/uptime"),
        oom_kills_(oom_kills_file(root_)),
        sensors_(root_),
        rebooted_(note_boot(root_, options.boot_file)) {}

  reports::Reading sample(Instant now) override {
    reports::System system{.oom_kills = number_after(oom_kills_.read(), "oom_kill"),
                           .logins = read_logins(root_),
                           .sensors = sensors_.read(now)};
    if (const auto seconds = first_number<double>(uptime_.read()); seconds >= 0 && seconds < 1e10)
      system.uptime = Seconds{std::floor(*seconds)};
    if (!system.uptime && !system.oom_kills && !system.logins && system.sensors.empty())
      return uptime_.failure();
    system.rebooted = std::exchange(rebooted_, false);
    if (system.oom_kills) system.recent_oom_kills = count_recent(*system.oom_kills, system.uptime, now);
    return {std::move(system)};
  }

 private:
  std::uint64_t count_recent(std::uint64_t kills, std::optional<Seconds> uptime, Instant now) {
    // Soon after the boot, all that there have been are recent.
    if (counts_.empty()) counts_.emplace_back(now, uptime && *uptime < recent_span ? 0 : kills);
    if (kills != counts_.back().second) counts_.emplace_back(now, kills);
    while (counts_.size() > 1 && now - counts_[1].first >= recent_span) counts_.pop_front();
    return growth(counts_.front().second, kills);
  }

  std::filesystem::path root_;
  KernelFile uptime_;
  KernelFile oom_kills_;
  Sensors sensors_;
  bool rebooted_;
  std::deque<std::pair<Instant, std::uint64_t>> counts_;  ///< of kills, and when each was first seen
};

}  // namespace
}  // namespace blomers::subagents::kernel

std::unique_ptr<blomers::subagents::Source> blomers::subagents::make_system_source(
    const SourceOptions& options) {
  return std::make_unique<kernel::KernelSystem>(options);
}
