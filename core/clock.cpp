#include "core/clock.hpp"

#include <Poco/DateTime.h>
#include <Poco/DateTimeFormatter.h>
#include <Poco/DateTimeParser.h>
#include <Poco/RegularExpression.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers {
namespace {

class SystemClock final : public Clock {
 public:
  Timestamp utc() const override { return std::chrono::system_clock::now(); }
  Instant monotonic() const override { return std::chrono::steady_clock::now(); }
};

/// Limits a time to the Gregorian calendar and to years of four digits.
double writable_seconds(Timestamp time) {
  return std::isnan(unix_seconds(time)) ? 0 : std::clamp(unix_seconds(time), -1.2e10, 253'402'300'799.0);
}

/// The moment at which local clocks show `wall_clock`. Poco::LocalDateTime would use today's offset.
std::time_t from_local_time(std::time_t wall_clock) {
  std::tm fields{};
  gmtime_r(&wall_clock, &fields);
  fields.tm_isdst = -1;
  return std::mktime(&fields);
}

}  // namespace

const Clock& system_clock() {
  static const SystemClock clock;
  return clock;
}

Timestamp parse_timestamp(std::string_view text) {
  // Poco's parser skips whatever it does not expect, so the syntax is checked first.
  static const Poco::RegularExpression syntax(
      R"(^(\d{4}[-/](?!00)\d\d[-/](?!00)\d\d(?:[t ]\d\d:\d\d(?::\d\d)?)?))"
      R"(((?<=:\d\d:\d\d)[.,]\d+|) ?(z|utc|[-+](?:[01]\d|2[0-3]):?(?:[0-5]\d)?|)$)",
      Poco::RegularExpression::RE_CASELESS);
  std::vector<std::string> parts;  // the whole, the date and time, the fraction of a second, the zone
  Poco::DateTime wall_clock(1970, 1, 1);
  int offset = 0;
  if (syntax.split(std::string(trim(text)), parts) != 4 ||
      !Poco::DateTimeParser::tryParse("%Y-%m-%d %H:%M:%S", parts[1], wall_clock, offset)) {
    throw InputError(fmt::format("{} is not a date and time; write it like 2027-01-31T18:00:00Z, year first",
                                 in_quotes(text)));
  }
  std::time_t whole = wall_clock.timestamp().epochTime();
  if (parts[3].empty())
    whole = from_local_time(whole);
  else
    Poco::DateTimeParser::parse("%z", parts[3], wall_clock, offset);
  const double fraction = parts[2].empty() ? 0 : parse_number<double>("0." + parts[2].substr(1)).value_or(0);
  return from_unix_seconds(static_cast<double>(whole - offset) + fraction);
}

std::string format_timestamp(Timestamp time) {
  const std::int64_t milliseconds = std::llround(writable_seconds(time) * 1000);
  return Poco::DateTimeFormatter::format(Poco::Timestamp(milliseconds * 1000), milliseconds % 1000 == 0
                                                                                   ? "%Y-%m-%dT%H:%M:%SZ"
                                                                                   : "%Y-%m-%dT%H:%M:%S.%iZ");
}

std::string format_local_time(Timestamp time) {
  const std::time_t whole = std::llround(writable_seconds(time));
  std::tm fields{};
  localtime_r(&whole, &fields);
  const double wall_clock =
      writable_seconds(from_unix_seconds(static_cast<double>(whole + fields.tm_gmtoff)));
  return Poco::DateTimeFormatter::format(Poco::Timestamp::fromEpochTime(std::llround(wall_clock)),
                                         "%Y-%m-%d %H:%M:%S");
}

}  // namespace blomers
