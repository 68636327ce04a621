#include "planner/model/hours.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <limits>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::model {
namespace {

constexpr int day_minutes = 24 * 60;
constexpr int week_minutes = 7 * day_minutes;
constexpr std::int64_t first_monday = 4 * day_minutes;  // of 1970, in minutes from the epoch

[[noreturn]] void refuse_hours_word(std::string_view word, std::string_view wanted) {
  throw InputError(fmt::format("{} is not {}; write hours like \"mon-fri 18:00-08:00; sat,sun\"",
                               in_quotes(word), wanted));
}

int parse_weekday(std::string_view word) {
  static constexpr std::array<std::string_view, 7> names{"monday", "tuesday",  "wednesday", "thursday",
                                                         "friday", "saturday", "sunday"};
  for (int day = 0; day < 7; ++day) {
    if (word.size() >= 3 && names[day].starts_with(word)) return day;
  }
  refuse_hours_word(word, "a day");
}

/// "18:30" or "18", in minutes.
int parse_time_of_day(std::string_view word) {
  const std::size_t colon = word.find(':');
  const auto hour = parse_number<unsigned>(word.substr(0, colon));
  const auto minute = colon == std::string_view::npos ? 0U : parse_number<unsigned>(word.substr(colon + 1));
  if (!hour || !minute || *hour > 24 || *minute >= 60 || (*hour == 24 && *minute > 0)) {
    refuse_hours_word(word, "a time of day");
  }
  return static_cast<int>(*hour * 60 + *minute);
}

int parse_zone(std::string_view word) {
  if (word == "utc") return 0;
  if (word[3] != '+' && word[3] != '-') refuse_hours_word(word, "a zone such as UTC+01:00");
  return (word[3] == '-' ? -1 : 1) * parse_time_of_day(word.substr(4));
}

/// In lower case, with plain dashes and no spaces around them.
std::string plain_hours(std::string_view text) {
  std::string plain = to_lower(text);
  for (const std::string_view dash : {"\xe2\x80\x93", " -", "- "}) {
    for (std::size_t at = 0; (at = plain.find(dash, at)) != std::string::npos;) {
      plain.replace(at, dash.size(), "-");
    }
  }
  return plain;
}

/// What stands between two semicolons: days, times of those days, or both.
struct HoursClause {
  std::vector<int> days;
  std::vector<std::pair<int, int>> times;

  void add(std::string_view word) {
    const std::size_t dash = word.find('-');
    const std::string_view from = word.substr(0, dash);
    const std::string_view to = dash == std::string_view::npos ? word : word.substr(dash + 1);
    if (word[0] >= '0' && word[0] <= '9') {
      const int begin = parse_time_of_day(from);
      const int end = parse_time_of_day(to);
      if (begin == end) refuse_hours_word(word, "a span of time");
      times.emplace_back(begin, end > begin ? end : end + day_minutes);
      return;
    }
    const int last = parse_weekday(to);
    days.push_back(parse_weekday(from));
    while (days.back() != last) days.push_back((days.back() + 1) % 7);
  }
};

/// The moment at which the wall clock shows `minutes` from the start of 1970.
Timestamp wall_clock_moment(std::int64_t minutes, std::optional<int> minutes_east) {
  if (minutes_east) return from_unix_seconds(static_cast<double>(minutes - *minutes_east) * 60);
  const std::time_t shown = minutes * 60;
  std::tm parts{};
  gmtime_r(&shown, &parts);
  parts.tm_isdst = -1;
  return from_unix_seconds(static_cast<double>(std::mktime(&parts)));
}

}  // namespace

WeeklyHours WeeklyHours::parse(std::string_view text) {
  constexpr std::size_t longest_text = 500;
  if (text.size() > longest_text)
    throw InputError(fmt::format("hours are limited to {} bytes", longest_text));
  WeeklyHours hours;
  hours.text_ = trim(text);
  const std::string plain = plain_hours(text);
  for (const std::string_view part : split(plain, ";")) {
    HoursClause clause;
    bool after_times = false;
    for (const std::string_view word : split(part, " \t\n,")) {
      if (word.starts_with("utc")) {
        hours.minutes_east_ = parse_zone(word);
        continue;
      }
      const std::size_t days = clause.days.size();
      clause.add(word);
      if (after_times && days > 0 && clause.days.size() > days) refuse_hours_word(word, "after a semicolon");
      after_times = !clause.times.empty() && days > 0 && clause.days.size() == days;
    }
    if (clause.days.empty() && !clause.times.empty()) clause.days = {0, 1, 2, 3, 4, 5, 6};
    if (clause.times.empty()) clause.times = {{0, day_minutes}};
    for (const int day : clause.days) {
      for (const auto& [begin, end] : clause.times) {
        hours.spans_.push_back({day * day_minutes + begin, day * day_minutes + end});
      }
    }
  }
  if (hours.spans_.empty()) refuse_hours_word(text, "a list of days or times");
  hours.join_spans();
  return hours;
}

void WeeklyHours::join_spans() {
  std::ranges::sort(spans_);
  std::vector<Span> joined;
  for (const Span span : spans_) {
    if (joined.empty() || span.begin > joined.back().end) joined.push_back(span);
    joined.back().end = std::max(joined.back().end, span.end);
  }
  while (joined.size() > 1 && joined.back().end >= joined.front().begin + week_minutes) {
    joined.back().end = std::max(joined.back().end, joined.front().end + week_minutes);
    joined.erase(joined.begin());
  }
  if (joined.front().end - joined.front().begin >= week_minutes) joined.clear();
  spans_ = std::move(joined);
}

std::vector<Period> WeeklyHours::open_periods(Period within) const {
  if (always()) return {within};
  const auto week_of = [](Timestamp time) {
    return std::llround(std::floor((unix_seconds(time) / 60 - first_monday) / week_minutes));
  };
  std::vector<Period> periods;
  for (std::int64_t week = week_of(within.begin) - 2; week <= week_of(within.end) + 1; ++week) {
    const std::int64_t monday = first_monday + week * week_minutes;
    for (const Span span : spans_) {
      const Period period{wall_clock_moment(monday + span.begin, minutes_east_),
                          wall_clock_moment(monday + span.end, minutes_east_)};
      // A change to summer time can swallow a short period, or the gap between two.
      if (period.end <= std::max(period.begin, within.begin) || period.begin >= within.end) continue;
      if (periods.empty() || period.begin > periods.back().end) periods.push_back(period);
      periods.back().end = std::max(periods.back().end, period.end);
    }
  }
  return periods;
}

Seconds WeeklyHours::longest() const {
  if (always()) return Seconds{std::numeric_limits<double>::infinity()};
  int minutes = 0;
  for (const Span span : spans_) minutes = std::max(minutes, span.end - span.begin);
  return std::chrono::minutes{minutes};
}

double WeeklyHours::open_share() const {
  int minutes = 0;
  for (const Span span : spans_) minutes += span.end - span.begin;
  return always() ? 1 : static_cast<double>(minutes) / week_minutes;
}

}  // namespace blomers::model
