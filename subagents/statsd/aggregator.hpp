// Aggregates what applications send between two samples, in bounded memory.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_set>

#include "core/clock.hpp"
#include "subagents/statsd/line.hpp"

namespace blomers::subagents::statsd {

constexpr std::size_t most_names = 1000;
constexpr std::size_t most_set_members = 100'000;  ///< of all sets, between two samples
constexpr int most_lines_a_second = 100'000;
constexpr Seconds metric_expiry{3600};  ///< with no new value

class Aggregator {
 public:
  /// Takes the lines of one datagram. Those that are malformed or past a limit are only counted.
  void take(std::string_view datagram, Instant now);

  /// What came since the last call. Gauges and the totals of counters carry on.
  reports::Statsd flush(Instant now);

 private:
  struct Span {
    double sum = 0;
    double count = 0;
    std::optional<double> minimum;
    std::optional<double> maximum;
    std::unordered_set<std::size_t> members;  ///< hashed
  };

  struct Metric {
    reports::MetricKind kind = reports::MetricKind::counter;
    double level = 0;  ///< a gauge's value, or a counter's total
    Instant heard;
    Span span;
  };

  bool accept(const Measurement& measurement, Instant now);

  std::map<std::string, Metric, std::less<>> metrics_;
  std::size_t set_members_ = 0;
  std::uint64_t refused_ = 0;
  std::optional<Instant> last_flush_;
  Instant second_ends_ = Instant::min();
  int lines_this_second_ = 0;
};

}  // namespace blomers::subagents::statsd
