#include "subagents/cpu/source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "subagents/cpu/limits.hpp"
#include "subagents/cpu/package_power.hpp"
#include "subagents/cpu/parsers.hpp"
#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/pressure.hpp"

namespace blomers::subagents::kernel {
namespace {

/// A column that stepped back counts as 0. The kernel moves time between iowait and idle after the fact,
/// so those two are judged together.
Ticks ticks_between(const Ticks& before, const Ticks& after) {
  const double waiting = std::max(after.idle + after.iowait - before.idle - before.iowait, 0.0);
  const double iowait = std::clamp(after.iowait - before.iowait, 0.0, waiting);
  return {.user = std::max(after.user - before.user, 0.0),
          .system = std::max(after.system - before.system, 0.0),
          .idle = waiting - iowait,
          .iowait = iowait,
          .steal = std::max(after.steal - before.steal, 0.0)};
}

void operator+=(Ticks& sum, const Ticks& more) {
  sum.user += more.user;
  sum.system += more.system;
  sum.idle += more.idle;
  sum.iowait += more.iowait;
  sum.steal += more.steal;
}

/// The time of one processor, or of all, in the latest span that had any: at first, since the boot.
class TickMeter {
 public:
  /// False if no tick has passed.
  bool advance(const Ticks& now) {
    const bool restarted = now.total() < last_.total() / 2;
    const Ticks span = restarted ? now : ticks_between(last_, now);
    last_ = now;
    if (span.total() == 0) return false;
    span_ = span;
    return true;
  }

  const Ticks& span() const { return span_; }

 private:
  Ticks last_;
  Ticks span_;
};

reports::Share share_of(double part, const Ticks& span) {
  if (span.total() == 0) return std::nullopt;
  return std::min(part / span.total(), 1.0);
}

class KernelCpu final : public Source {
 public:
  explicit KernelCpu(const std::filesystem::path& root)
      : root_(root),
        stat_(root / "proc/stat"),
        loadavg_(root / "proc/loadavg"),
        pressure_(root, "cpu"),
        limits_(root),
        power_(root) {}

  reports::Reading sample(Instant now) override {
    parse_stat(stat_.read(), times_);
    if (!times_.all && times_.processors.empty()) return stat_.failure();
    if (!std::ranges::equal(online_, times_.processors, {}, &Online::number, &ProcessorTicks::number)) {
      follow_hot_plug();
    }
    if (slow_refresh_.due(now) || !stat_.live()) {
      limits_.refresh(times_.processors);
      std::string_view text = loadavg_.read();
      for (std::optional<double>& load : loads_) load = take_number<double>(text);
    }
    if (frequency_refresh_.due(now)) read_frequencies();

    reports::Cpu cpu{.load1 = loads_[0], .load5 = loads_[1], .load15 = loads_[2], .model = model_};
    cpu.pressure = pressure_.read(now);
    cpu.power_watts = power_.read(now);
    measure(cpu);
    apply_quota(cpu, now);
    return {std::move(cpu)};
  }

  void add_poll_fds(std::vector<pollfd>& poll_fds) override { pressure_.add_poll_fds(poll_fds); }
  Wake on_ready(const pollfd& poll_fd) override { return pressure_.on_ready(poll_fd); }

 private:
  struct Online {
    int number = 0;
    TickMeter meter;
    std::optional<double> hertz;
    bool just_online = false;  ///< its first span reaches back to the boot, unlike the others'
  };

  Online* find_online(int number) {
    const auto found = std::ranges::lower_bound(online_, number, {}, &Online::number);
    return found != online_.end() && found->number == number ? &*found : nullptr;
  }

  void follow_hot_plug() {
    std::vector<Online> online;
    for (const ProcessorTicks& processor : times_.processors) {
      const Online* known = find_online(processor.number);
      online.push_back(
          known != nullptr ? *known : Online{.number = processor.number, .just_online = !online_.empty()});
    }
    online_ = std::move(online);

    CpuInfo info = parse_cpuinfo(read_once(root_ / "proc/cpuinfo"));
    model_ = std::move(info.model);
    for (const auto& [number, hertz] : info.frequencies) {
      if (Online* processor = find_online(number)) processor->hertz = hertz;
    }
    std::error_code ignored;
    has_cpufreq_ = !online_.empty() && exists(frequency_path(online_.front().number), ignored);
    slow_refresh_.request();
    frequency_refresh_.request();
  }

  std::filesystem::path frequency_path(int number) const {
    return root_ / fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", number);
  }

  void read_frequencies() {
    if (!has_cpufreq_) return;
    for (Online& processor : online_) {
      const std::uint64_t kilohertz = first_number(read_once(frequency_path(processor.number))).value_or(0);
      if (kilohertz > 0) processor.hertz = static_cast<double>(kilohertz) * 1e3;
    }
  }

  /// Sums over processors, since the kernel's own total has those that we may not use, and jumps when one
  /// goes offline.
  void measure(reports::Cpu& cpu) {
    Ticks sum;
    double hertz = 0;
    int with_hertz = 0;
    cpu.processors.reserve(online_.size());
    for (std::size_t at = 0; at < online_.size(); ++at) {
      Online& processor = online_[at];
      const bool advanced = processor.meter.advance(times_.processors[at].ticks);
      const bool just_online = std::exchange(processor.just_online, false);
      if (!limits_.allows(processor.number)) continue;
      const Ticks& span = processor.meter.span();
      if (advanced && !just_online) sum += span;
      cpu.processors.push_back(
          {processor.number, just_online ? std::nullopt : share_of(span.busy(), span), processor.hertz});
      hertz += processor.hertz.value_or(0);
      with_hertz += processor.hertz ? 1 : 0;
    }
    if (times_.all && all_.advance(*times_.all)) span_ = all_.span();
    if (sum.total() > 0) span_ = sum;

    cpu.count = limits_.count();
    if (with_hertz > 0) cpu.frequency_hertz = hertz / with_hertz;
    cpu.used = share_of(span_.busy(), span_);
    cpu.user = share_of(span_.user, span_);
    cpu.system = share_of(span_.system, span_);
    if (times_.has_iowait) cpu.iowait = share_of(span_.iowait, span_);
    if (times_.has_steal) cpu.steal = share_of(span_.steal, span_);
  }

  /// What is free is what the quota leaves, and no more than the machine has idle.
  void apply_quota(reports::Cpu& cpu, Instant now) {
    const std::optional<double> quota = limits_.quota_cores();
    if (!quota || !cpu.count || *quota >= *cpu.count) return;
    cpu.limit_cores = quota;
    if (const std::optional<double> unused = limits_.unused_cores(now)) {
      const double idle = (1 - cpu.used.value_or(0)) * *cpu.count;
      cpu.used = 1 - std::min({*unused, idle, *quota}) / *quota;
    }
  }

  std::filesystem::path root_;
  KernelFile stat_;
  KernelFile loadavg_;
  PressureGauge pressure_;
  CpuLimits limits_;
  PackagePower power_;
  RefreshTimer slow_refresh_{Seconds{4.5}};  // the kernel works out the load every 5 s
  RefreshTimer frequency_refresh_{Seconds{30}};

  CpuTimes times_;
  std::vector<Online> online_;
  TickMeter all_;
  Ticks span_;
  std::array<std::optional<double>, 3> loads_;
  std::string model_;
  bool has_cpufreq_ = false;
};

}  // namespace
}  // namespace blomers::subagents::kernel

std::unique_ptr<blomers::subagents::Source> blomers::subagents::make_cpu_source(
    const SourceOptions& options) {
  return std::make_unique<kernel::KernelCpu>(options.root);
}
