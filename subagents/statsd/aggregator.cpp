#include "subagents/statsd/aggregator.hpp"

#include <utility>

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::statsd {

using reports::MetricKind;

void Aggregator::take(std::string_view datagram, Instant now) {
  if (now >= second_ends_) {
    second_ends_ = now + Seconds{1};
    lines_this_second_ = 0;
  }
  while (!datagram.empty()) {
    const std::string_view line = trim(kernel::take_line(datagram));
    if (line.empty()) continue;
    std::optional<Measurement> measurement;
    if (lines_this_second_ < most_lines_a_second) {
      ++lines_this_second_;
      measurement = parse_line(line);
    }
    if (!measurement || !accept(*measurement, now)) ++refused_;
  }
}

bool Aggregator::accept(const Measurement& measurement, Instant now) {
  if (measurement.kind == MetricKind::set && set_members_ >= most_set_members) return false;
  auto found = metrics_.find(measurement.name);
  if (found == metrics_.end()) {
    if (metrics_.size() >= most_names) return false;
    found = metrics_.emplace(measurement.name, Metric{measurement.kind}).first;
  }
  Metric& metric = found->second;
  if (metric.kind != measurement.kind) return false;
  metric.heard = now;

  Span& span = metric.span;
  if (metric.kind == MetricKind::set) {
    set_members_ += span.members.insert(std::hash<std::string_view>{}(measurement.member)).second ? 1 : 0;
    return true;
  }
  span.sum += measurement.value * measurement.weight;
  span.count += measurement.weight;
  if (metric.kind == MetricKind::counter) {
    metric.level += measurement.value * measurement.weight;
    return true;
  }
  metric.level = measurement.value + (measurement.relative ? metric.level : 0);
  span.minimum = std::min(metric.level, span.minimum.value_or(metric.level));
  span.maximum = std::max(metric.level, span.maximum.value_or(metric.level));
  return true;
}

reports::Statsd Aggregator::flush(Instant now) {
  const double seconds = (now - last_flush_.value_or(now)).count();
  last_flush_ = now;
  set_members_ = 0;

  reports::Statsd report{.refused = refused_};
  report.items.reserve(metrics_.size());
  for (auto& [name, metric] : metrics_) {
    const Span span = std::exchange(metric.span, {});
    reports::ApplicationMetric item{
        .name = name, .kind = metric.kind, .minimum = span.minimum, .maximum = span.maximum};
    switch (metric.kind) {
      case MetricKind::counter:
        if (seconds > 0) item.value = span.sum / seconds;
        item.count = metric.level;
        break;
      case MetricKind::gauge:
        item.value = metric.level;
        break;
      case MetricKind::timer:
        if (span.count > 0) item.value = span.sum / span.count;
        item.count = span.count;
        break;
      case MetricKind::set:
        item.value = static_cast<double>(span.members.size());
        break;
    }
    report.items.push_back(std::move(item));
  }
  std::erase_if(metrics_, [&](const auto& entry) { return now - entry.second.heard > metric_expiry; });
  return report;
}

}  // namespace blomers::subagents::statsd
