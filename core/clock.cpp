#include "core/clock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers {
namespace {

class SystemClock final : public Clock {
 public:
  Timestamp utc() const override { return std::chrono::system_clock::now(); }
  Instant monotonic() const override { return std::chrono::steady_clock::now(); }
};

/// Takes the fields of an ISO 8601 time from the front of its text.
class TimestampReader {
 public:
  explicit TimestampReader(std::string_view text) : whole_(text), rest_(trim(text)) {}

  bool done() const { return rest_.empty(); }

  bool take(std::string_view any_of) {
    if (done() || any_of.find(rest_[0]) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(std::string_view any_of) {
    if (!take(any_of)) refuse();
  }

  int field(std::size_t digits, unsigned highest) {
    const auto value = parse_number<unsigned>(rest_.substr(0, digits));
    if (rest_.size() < digits || !value || *value > highest) refuse();
    rest_.remove_prefix(digits);
    return static_cast<int>(*value);
  }

  double fraction() {
    if (!take(".,")) return 0;
    double value = 0;
    double place = 0.1;
    do {
      value += place * field(1, 9);
      place /= 10;
    } while (!done() && rest_[0] >= '0' && rest_[0] <= '9');
    return value;
  }

  /// Seconds east of UTC, if a zone is written.
  std::optional<int> zone() {
    take(" ");
    if (done()) return std::nullopt;
    if (take("Zz") || equals_ignoring_case(rest_, "UTC")) {
      if (!done() && !equals_ignoring_case(rest_, "UTC")) refuse();
      return 0;
    }
    const int sign = rest_[0] == '-' ? -1 : 1;
    expect("+-");
    const int hours = field(2, 23);
    take(":");
    const int minutes = done() ? 0 : field(2, 59);
    if (!done()) refuse();
    return sign * (hours * 3600 + minutes * 60);
  }

  [[noreturn]] void refuse() const {
    throw InputError(fmt::format("{} is not a date and time; write it like 2027-01-31T18:00:00Z, year first",
                                 in_quotes(whole_)));
  }

 private:
  std::string_view whole_;
  std::string_view rest_;
};

/// Keeps a time within the years that four digits can write.
double writable_seconds(Timestamp time) {
  return std::isnan(unix_seconds(time)) ? 0 : std::clamp(unix_seconds(time), -6e10, 253'402'300'799.0);
}

std::string format_fields(const std::tm& fields, char separator) {
  return fmt::format("{:04}-{:02}-{:02}{}{:02}:{:02}:{:02}", fields.tm_year + 1900, fields.tm_mon + 1,
                     fields.tm_mday, separator, fields.tm_hour, fields.tm_min, fields.tm_sec);
}

}  // namespace

const Clock& system_clock() {
  static const SystemClock clock;
  return clock;
}

Timestamp parse_timestamp(std::string_view text) {
  TimestampReader reader(text);
  const int year = reader.field(4, 9999);
  reader.expect("-/");
  const int month = reader.field(2, 12);
  reader.expect("-/");
  const int day = reader.field(2, 31);
  if (!(std::chrono::year{year} / month / day).ok()) reader.refuse();

  std::tm fields{.tm_mday = day, .tm_mon = month - 1, .tm_year = year - 1900, .tm_isdst = -1};
  Seconds fraction{0};
  if (reader.take("Tt ")) {
    fields.tm_hour = reader.field(2, 23);
    reader.expect(":");
    fields.tm_min = reader.field(2, 59);
    if (reader.take(":")) {
      fields.tm_sec = reader.field(2, 60);
      fraction = Seconds{reader.fraction()};
    }
  }
  const std::optional<int> zone = reader.zone();
  const std::time_t whole = zone ? timegm(&fields) - *zone : std::mktime(&fields);
  return from_unix_seconds(static_cast<double>(whole)) + fraction;
}

std::string format_timestamp(Timestamp time) {
  const std::chrono::milliseconds exact{std::llround(writable_seconds(time) * 1000)};
  const auto seconds = std::chrono::floor<std::chrono::seconds>(exact);
  const std::time_t whole = seconds.count();
  std::tm fields{};
  gmtime_r(&whole, &fields);
  if (exact == seconds) return format_fields(fields, 'T') + 'Z';
  return fmt::format("{}.{:03}Z", format_fields(fields, 'T'), (exact - seconds).count());
}

std::string format_local_time(Timestamp time) {
  const std::time_t whole = std::llround(writable_seconds(time));
  std::tm fields{};
  localtime_r(&whole, &fields);
  return format_fields(fields, ' ');
}

}  // namespace blomers
