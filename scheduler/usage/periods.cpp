#include "scheduler/usage/periods.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

namespace blomers::service {
namespace {

constexpr Seconds one_hour{3600};

std::tm local_fields(Timestamp time) {
  const auto seconds = static_cast<std::time_t>(std::floor(unix_seconds(time)));
  std::tm fields{};
  ::localtime_r(&seconds, &fields);
  return fields;
}

}  // namespace

Timestamp start_of_hour(Timestamp time) {
  const std::tm fields = local_fields(time);
  return from_unix_seconds(std::floor(unix_seconds(time)) - fields.tm_min * 60 - fields.tm_sec);
}

std::string period_name(Timestamp time, UsagePeriod period) {
  constexpr std::array formats{"%F %H:00", "%F", "%G-W%V", "%Y-%m", "%Y"};
  const std::tm fields = local_fields(time);
  std::array<char, 32> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), formats.at(static_cast<std::size_t>(period)), &fields)};
}

std::vector<db::UsageRow> split_by_hour(const db::UsageRow& whole, Seconds span) {
  db::Usage lasting = whole.usage;
  lasting.attempts = lasting.failed = 0;
  const Timestamp end = whole.hour + span;
  std::vector<db::UsageRow> rows;
  for (Timestamp hour = start_of_hour(whole.hour); rows.empty() || hour < end; hour += one_hour) {
    const Seconds within = std::min(hour + one_hour, end) - std::max(hour, whole.hour);
    rows.emplace_back(db::UsageRow{hour, whole.user, whole.node})
        .usage.add(lasting, end > whole.hour ? within / (end - whole.hour) : 1);
  }
  rows.back().usage.attempts = whole.usage.attempts;
  rows.back().usage.failed = whole.usage.failed;
  return rows;
}

}  // namespace blomers::service
