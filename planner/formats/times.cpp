#include "planner/formats/times.hpp"

#include <cmath>
#include <ctime>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace blomers::formats {

Timestamp parse_time(std::string_view text, Timestamp now) {
  const std::string_view plain = trim(text);
  if (plain.find('/') != std::string_view::npos) {
    throw InputError(in_quotes(text) + " is not a time: write it like +10m or 2027-01-31T18:00:00Z");
  }
  Timestamp moment = now;
  if (plain.size() >= 8 && plain.find_first_not_of("0123456789") >= 4 &&
      plain.find_first_of("-T") != std::string_view::npos) {
    moment = parse_timestamp(plain);
  } else if (!equals_ignoring_case(plain, "now")) {
    if (plain.find(':') != std::string_view::npos && !plain.starts_with('+')) {
      throw InputError(in_quotes(text) + " has no date: write it like +10m or 2027-01-31T18:00:00Z");
    }
    moment += parse_duration(plain);
  }
  constexpr double year_9999 = 253'370'764'800;
  if (unix_seconds(moment) < 0 || unix_seconds(moment) >= year_9999) {
    throw InputError(in_quotes(text) + " is not between the years 1970 and 9999");
  }
  return from_unix_seconds(std::round(unix_seconds(moment) * 1000) / 1000);
}

std::optional<Timestamp> next_time_of_day(std::string_view text, Timestamp from) {
  if (text.find(':') == std::string_view::npos ||
      text.find_first_not_of("0123456789:") != std::string_view::npos)
    return std::nullopt;
  std::vector<int> parts;
  for (const std::string_view part : split(text, ":")) parts.push_back(parse_number<int>(part).value_or(99));
  if (parts.size() == 2) parts.push_back(0);
  if (parts.size() != 3 || parts[0] > 23 || parts[1] > 59 || parts[2] > 59)
    throw InputError(in_quotes(text) + " is not a time of day; for a span from now, write it like +36h");
  const auto start = static_cast<std::time_t>(unix_seconds(from));
  for (int days = 0;; ++days) {
    std::tm local{};
    ::localtime_r(&start, &local);
    local.tm_mday += days;
    local.tm_hour = parts[0];
    local.tm_min = parts[1];
    local.tm_sec = parts[2];
    local.tm_isdst = -1;
    if (const std::time_t moment = std::mktime(&local); moment > start)
      return from_unix_seconds(static_cast<double>(moment));
  }
}

Timestamp parse_time_or_time_of_day(std::string_view text, Timestamp now) {
  const std::optional<Timestamp> moment = next_time_of_day(trim(text), now);
  return moment ? *moment : parse_time(text, now);
}

}  // namespace blomers::formats
