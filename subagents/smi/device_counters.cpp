#include "subagents/smi/device_counters.hpp"

#include <utility>

namespace blomers::snmp {
namespace {

constexpr Seconds shortest_rate_span{8.5};
/// Above any link or disk. A link's own speed is no ceiling: virtual ones exceed theirs many times over.
constexpr double highest_rate = 2e11;
/// How far the time between two answers may differ from that between the two readings in the device.
constexpr Seconds answer_delay{30};

Oid host_uptime() {
  return mib2_oid({25, 1, 1, 0});
}

Oid agent_uptime() {
  return mib2_oid({1, 3, 0});
}

}  // namespace

std::optional<double> CachedCounter::rate(const Value& value, Instant now) {
  if (value.type != Type::counter32 && value.type != Type::counter64) return std::nullopt;
  if (std::exchange(type_, value.type) != value.type) {
    counter_.reset();
  } else if (now - taken_ < shortest_rate_span) {
    return rate_;
  }
  taken_ = now;
  // Devices pass a driver's 32 bits on as a Counter64, so that type does not settle the width.
  const auto width = value.type == Type::counter32 ? Counter::Width::bits32 : Counter::Width::unknown;
  return rate_ = counter_.rate(value.number, now, width, highest_rate);
}

std::optional<BytesPerSecond> CachedCounter::throughput(const Value& value, Instant now) {
  const std::optional<double> bytes = rate(value, now);
  return bytes ? std::optional(BytesPerSecond{*bytes}) : std::nullopt;
}

std::vector<Oid> RebootDetector::instances() {
  return {agent_uptime(), host_uptime()};
}

bool RebootDetector::rebooted(const Answers& answers, Instant now) {
  std::optional<std::uint64_t> ticks = answers.number(host_uptime());
  if (!ticks) ticks = answers.number(agent_uptime());
  if (!ticks) return false;
  const auto uptime = static_cast<std::uint32_t>(*ticks);
  const std::optional<std::uint32_t> before = std::exchange(uptime_, uptime);
  const Seconds elapsed = now - std::exchange(taken_, now);
  if (!before) return false;
  const Seconds advance{(uptime - *before) / 100.0};  // unsigned, so right across a wrap
  if (uptime < *before) return advance > elapsed + answer_delay;
  return Seconds{uptime / 100.0} < elapsed && advance + answer_delay < elapsed;
}

}  // namespace blomers::snmp
