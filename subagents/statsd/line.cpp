#include "subagents/statsd/line.hpp"

#include "core/encoding.hpp"
#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::statsd {
namespace {

using kernel::take_until;
using reports::MetricKind;

bool is_valid_name(std::string_view name) {
  if (name.empty() || name.size() > longest_name) return false;
  while (!name.empty()) {
    const std::optional<CodePoint> point = first_code_point(name);
    if (!point || point->code <= ' ' || (point->code >= 0x7f && point->code <= 0x9f)) return false;
    name.remove_prefix(point->length);
  }
  return true;
}

std::optional<MetricKind> parse_kind(std::string_view code) {
  if (code == "c") return MetricKind::counter;
  if (code == "g") return MetricKind::gauge;
  if (code == "ms" || code == "h" || code == "d") return MetricKind::timer;
  if (code == "s") return MetricKind::set;
  return std::nullopt;
}

}  // namespace

std::optional<Measurement> parse_line(std::string_view line) {
  const std::string_view name = take_until(line, ':');
  const std::string_view value = take_until(line, '|');
  const std::optional<MetricKind> kind = parse_kind(take_until(line, '|'));
  if (!kind || value.empty() || !is_valid_name(name)) return std::nullopt;
  if (kind == MetricKind::set) return Measurement{.name = name, .kind = *kind, .member = value};

  const std::optional<double> number = parse_number<double>(value.substr(value[0] == '+' ? 1 : 0));
  if (!number || std::abs(*number) > largest_value) return std::nullopt;
  Measurement measurement{.name = name,
                          .kind = *kind,
                          .value = *number,
                          .relative = kind == MetricKind::gauge && (value[0] == '+' || value[0] == '-')};
  while (!line.empty()) {
    const std::string_view extra = take_until(line, '|');
    if (!extra.starts_with('@')) continue;
    const double rate = parse_number<double>(extra.substr(1)).value_or(0);
    if (rate < lowest_sample_rate || rate > 1) return std::nullopt;
    measurement.weight = 1 / rate;
  }
  return measurement;
}

}  // namespace blomers::subagents::statsd
