#include "protocol/drmaa/times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <optional>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::drmaa {
namespace {

using Numbers = std::vector<int>;

/// From `least` to `most` whole numbers between separators, or nothing.
std::optional<Numbers> numbers_in(std::string_view text, char separator, std::size_t least,
                                  std::size_t most) {
  Numbers numbers;
  for (const std::string_view part : split(text, {&separator, 1})) {
    const std::optional<int> number = parse_number<int>(part);
    if (!number || part.front() == '-') return std::nullopt;
    numbers.push_back(*number);
  }
  const bool has_no_gap = std::ranges::count(text, separator) + 1 == std::ssize(numbers);
  return has_no_gap && numbers.size() >= least && numbers.size() <= most ? std::optional(numbers)
                                                                         : std::nullopt;
}

struct PartialMoment {
  Numbers date;               ///< the day, the month and the year, as far as they are given
  Numbers time;               ///< hours, minutes and seconds
  std::optional<int> offset;  ///< seconds east of UTC
};

std::optional<PartialMoment> read_partial_moment(std::string_view text) {
  std::vector<std::string_view> words = split(text);
  PartialMoment moment;
  if (!words.empty() && (words.back().front() == '+' || words.back().front() == '-')) {
    const std::optional<Numbers> offset = numbers_in(words.back().substr(1), ':', 2, 2);
    if (!offset || offset->front() > 14 || offset->back() > 59) return std::nullopt;
    moment.offset = (offset->front() * 60 + offset->back()) * (words.back().front() == '-' ? -60 : 60);
    words.pop_back();
  }
  if (words.empty() || words.size() > 2) return std::nullopt;
  const std::optional<Numbers> date = words.size() == 2 ? numbers_in(words.front(), '/', 1, 3) : Numbers();
  const std::optional<Numbers> time = numbers_in(words.back(), ':', 2, 3);
  if (!date || !time) return std::nullopt;
  moment.date.assign(date->rbegin(), date->rend());
  moment.time = *time;
  moment.time.resize(3);
  if (moment.date.size() == 3 && moment.date[2] < 100) moment.date[2] += 2000;
  const bool is_in_range = moment.time[0] < 24 && moment.time[1] < 60 && moment.time[2] < 62 &&
                           std::ranges::all_of(moment.date, [](int part) { return part < 10'000; });
  return is_in_range ? std::optional(moment) : std::nullopt;
}

/// Its time of day on the given day, unless its own date rules that day out.
std::optional<Timestamp> on_day(const PartialMoment& moment, const std::chrono::year_month_day& day) {
  const Numbers parts{static_cast<int>(unsigned{day.day()}), static_cast<int>(unsigned{day.month()}),
                      int{day.year()}};
  if (!day.ok() || !std::equal(moment.date.begin(), moment.date.end(), parts.begin())) return std::nullopt;
  std::tm fields{.tm_sec = moment.time[2],
                 .tm_min = moment.time[1],
                 .tm_hour = moment.time[0],
                 .tm_mday = parts[0],
                 .tm_mon = parts[1] - 1,
                 .tm_year = parts[2] - 1900,
                 .tm_isdst = -1};
  return from_unix_seconds(
      static_cast<double>(moment.offset ? ::timegm(&fields) - *moment.offset : std::mktime(&fields)));
}

std::optional<Timestamp> complete(const PartialMoment& moment, Timestamp now) {
  using namespace std::chrono;
  const Numbers& date = moment.date;
  if (date.size() == 3) return on_day(moment, year{date[2]} / date[1] / date[0]);
  constexpr int longest_leap_cycle = 8 * 366;
  const Timestamp earliest = now - Seconds{59};  // the present minute has not passed
  for (int ahead = -1; ahead < longest_leap_cycle; ++ahead) {
    const std::optional<Timestamp> found = on_day(moment, floor<days>(now) + days{ahead});
    if (found >= earliest) return found;
  }
  return std::nullopt;
}

}  // namespace

Timestamp parse_moment(std::string_view text, Timestamp now) {
  const std::optional<PartialMoment> partial = read_partial_moment(text);
  const std::optional<Timestamp> moment = partial ? complete(*partial, now) : std::nullopt;
  if (!moment)
    throw InputError(in_quotes(text) + " is not a time such as 18:00 or 2027/01/31 18:00:00 +01:00");
  return *moment;
}

Seconds parse_span(std::string_view text) {
  const std::optional<Numbers> parts = numbers_in(trim(text), ':', 1, 3);
  if (!parts) throw InputError(in_quotes(text) + " is not a span of time such as 90 or 1:30:00");
  Seconds span{0};
  for (const int part : *parts) span = span * 60 + Seconds{part};
  return span;
}

std::string format_span(Seconds span) {
  const long long seconds = std::llround(std::ceil(span.count()));
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace blomers::drmaa
