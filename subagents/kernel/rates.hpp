// Gives a counter's rate the type that a report holds.
#pragma once

#include <optional>

#include "reports/counter.hpp"
#include "reports/values.hpp"

namespace blomers::subagents::kernel {

/// `unit` is the number of bytes in one count.
inline reports::Throughput throughput(std::optional<double> rate, double unit = 1) {
  if (!rate) return std::nullopt;
  return BytesPerSecond{*rate * unit};
}

/// The cores that are kept busy, from a count of processor time in microseconds.
inline std::optional<double> cores_used(Counter& counter, std::optional<std::uint64_t> microseconds,
                                        Instant now) {
  const auto rate = microseconds ? counter.rate(*microseconds, now, Counter::Width::bits64) : std::nullopt;
  if (!rate) return std::nullopt;
  return *rate / 1e6;
}

}  // namespace blomers::subagents::kernel
