// Reads a device's processors from HOST-RESOURCES-MIB and UCD-SNMP-MIB.
#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include "subagents/smi/device_counters.hpp"
#include "subagents/smi/device_source.hpp"

namespace blomers::snmp {
namespace {

// The ssCpuRaw counters. Guest time is not among them, since user time includes it.
enum Mode : std::size_t { user, niced, privileged, idle, waiting, kernel, interrupt, softirq, steal, modes };
constexpr std::array<std::uint32_t, modes> mode_arcs{50, 51, 52, 53, 54, 55, 56, 61, 64};
using Ticks = std::array<std::uint32_t, modes>;

/// snmpd refreshes the counters every 5 s. If they stand still for much longer, they are not kept.
constexpr Seconds longest_unchanged{30};
/// A counter that falls by less than this has stepped back, as iowait does.
constexpr std::uint32_t largest_step_back = 1000;

struct Objects {
  Oid firmware = mib2_oid({25, 3, 3, 1, 1});     // hrProcessorFrwID
  Oid load = mib2_oid({25, 3, 3, 1, 2});         // hrProcessorLoad
  Oid description = mib2_oid({25, 3, 2, 1, 3});  // hrDeviceDescr
  Oid load_average = ucd_oid({10, 1, 5});        // laLoadInt
  Oid idle_percent = ucd_oid({11, 11, 0});       // ssCpuIdle
  Oid count = ucd_oid({11, 67, 0});              // ssCpuNumCpus
};

reports::Share share_of_percent(reports::Count percent) {
  if (!percent || *percent > 100) return std::nullopt;
  return static_cast<double>(*percent) / 100;
}

std::optional<Ticks> read_ticks(const Answers& answers) {
  Ticks ticks{};
  for (std::size_t mode = 0; mode < modes; ++mode) {
    const reports::Count count = answers.number(ucd_oid({11, mode_arcs[mode], 0}));
    if (!count && (mode == user || mode == idle)) return std::nullopt;
    ticks[mode] = static_cast<std::uint32_t>(count.value_or(0));
  }
  return ticks;
}

struct Shares {
  double used, user, system, iowait, steal;
};

/// None if no time was counted, or if a counter was reset.
std::optional<Shares> shares_between(const Ticks& before, const Ticks& after) {
  std::array<double, modes> spent{};
  for (std::size_t mode = 0; mode < modes; ++mode) {
    if (before[mode] - after[mode] < largest_step_back) continue;
    const std::uint32_t growth = after[mode] - before[mode];  // unsigned, so right across a wrap
    if (growth > 1U << 28) return std::nullopt;
    spent[mode] = growth;
  }
  // The BSDs and Solaris count kernel time apart, and make system time a sum that includes it.
  if (after[kernel] != 0) spent[privileged] = 0;
  const double total = std::accumulate(spent.begin(), spent.end(), 0.0);
  if (total == 0) return std::nullopt;
  return Shares{(total - spent[idle] - spent[waiting]) / total, (spent[user] + spent[niced]) / total,
                (spent[privileged] + spent[kernel] + spent[interrupt] + spent[softirq]) / total,
                spent[waiting] / total, spent[steal] / total};
}

class CpuDeviceSource final : public DeviceSource {
 public:
  Query query() const override {
    const Objects objects;
    Query query{RebootDetector::instances(), {objects.firmware, objects.load}};
    for (const std::uint32_t row : {1, 2, 3}) query.instances.push_back(below(objects.load_average, {row}));
    for (const std::uint32_t arc : mode_arcs) query.instances.push_back(ucd_oid({11, arc, 0}));
    query.instances.push_back(objects.idle_percent);
    query.instances.push_back(objects.count);
    if (!model_) query.columns.push_back(objects.description);
    return query;
  }

  reports::Reading read(const Answers& answers, Instant now) override {
    if (boot_.rebooted(answers, now)) {
      ticks_.reset();
      shares_.reset();
    }
    follow_ticks(read_ticks(answers), now);
    reports::Cpu cpu = read_processors(answers);
    const auto load = [&](std::uint32_t row) -> std::optional<double> {
      const reports::Count hundredths = answers.number(below(Objects().load_average, {row}));
      return hundredths ? std::optional(static_cast<double>(*hundredths) / 100) : std::nullopt;
    };
    cpu.load1 = load(1);
    cpu.load5 = load(2);
    cpu.load15 = load(3);
    if (shares_) {
      cpu.used = shares_->used;
      cpu.user = shares_->user;
      cpu.system = shares_->system;
      cpu.iowait = shares_->iowait;
      cpu.steal = shares_->steal;
    }
    warming_up_ = ticks_ && !cpu.used;
    if (!cpu.count && !cpu.used && !cpu.load1 && !ticks_)
      return missing_objects("hrProcessorTable or systemStats");
    return {std::move(cpu)};
  }

  bool warming_up() const override { return warming_up_; }

 private:
  void follow_ticks(const std::optional<Ticks>& ticks, Instant now) {
    if (ticks && ticks == ticks_) {
      if (now - moved_ > longest_unchanged) shares_.reset();
      return;
    }
    shares_ = ticks && ticks_ ? shares_between(*ticks_, *ticks) : std::nullopt;
    ticks_ = ticks;
    moved_ = now;
  }

  /// With `used` as the device's own mean over a minute.
  reports::Cpu read_processors(const Answers& answers) {
    const Objects objects;
    std::vector<std::uint32_t> rows = answers.rows(objects.load);
    // snmpd gives no loads in its first minute.
    if (rows.empty()) rows = answers.rows(objects.firmware);

    reports::Cpu cpu;
    double sum = 0;
    int measured = 0;
    for (const std::uint32_t row : rows) {
      const reports::Share used = share_of_percent(answers.number(below(objects.load, {row})));
      cpu.processors.push_back({static_cast<int>(row & std::numeric_limits<int>::max()), used});
      sum += used.value_or(0);
      measured += used ? 1 : 0;
    }
    if (measured > 0) {
      cpu.used = sum / measured;
    } else if (const reports::Share idle_share = share_of_percent(answers.number(objects.idle_percent))) {
      cpu.used = 1 - *idle_share;
    }
    const std::uint64_t count = rows.empty() ? answers.number(objects.count).value_or(0) : rows.size();
    if (count > 0 && std::in_range<int>(count)) cpu.count = static_cast<int>(count);
    if (!model_ && !rows.empty()) model_ = answers.text(below(objects.description, {rows.front()}));
    cpu.model = model_.value_or("");
    return cpu;
  }

  RebootDetector boot_;
  std::optional<Ticks> ticks_;
  Instant moved_;  ///< when the ticks last changed
  std::optional<Shares> shares_;
  std::optional<std::string> model_;
  bool warming_up_ = false;
};

}  // namespace

std::unique_ptr<DeviceSource> make_cpu_device_source() {
  return std::make_unique<CpuDeviceSource>();
}

}  // namespace blomers::snmp
