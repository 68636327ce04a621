#include "reports/forecast/time_column.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::forecast {
namespace {

Timestamp year_first_time(std::string_view cell) {
  const std::optional<double> number = parse_number<double>(cell);
  if (!number) return parse_timestamp(cell);
  const double seconds = *number > 1e11 ? *number / 1000 : *number;
  if (seconds < 0 || seconds > 1e11)
    throw InputError(in_quotes(cell) + " is out of range for Unix seconds or milliseconds");
  return from_unix_seconds(seconds);
}

/// " 21:05" for " 9:05 PM".
std::string iso_time_of_day(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  const std::size_t colon = lower.find(':');
  std::optional<int> hour = parse_number<int>(std::string_view(lower).substr(0, colon));
  if (!hour || colon == std::string::npos) return std::string(text);
  std::string_view rest = trim(text).substr(colon);
  if ((lower.ends_with("am") || lower.ends_with("pm")) && *hour >= 1 && *hour <= 12) {
    hour = *hour % 12 + (lower.ends_with("pm") ? 12 : 0);
    rest = trim(rest.substr(0, rest.size() - 2));
  }
  return fmt::format(" {:02}{}", *hour, rest);
}

/// Nothing if there is no such time.
std::optional<Timestamp> time_on(std::string_view year, std::string_view month, std::string_view day,
                                 std::string_view time_of_day) {
  try {
    return parse_timestamp(fmt::format("{}-{:0>2}-{:0>2}{}", year, month, day, time_of_day));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// A spreadsheet counts days from 1900, and those of our time would pass for seconds of one day in 1970.
bool counts_days(const std::vector<Timestamp>& times) {
  if (times.empty()) return false;
  const auto [first, last] = std::ranges::minmax(times);
  return unix_seconds(first) > 30'000 && unix_seconds(last) < 70'000 && last > first &&
         last - first < Seconds{0.5} * static_cast<double>(times.size() - 1);
}

/// The place from 1 of the name that `word`, of three letters or more, is the start of; else 0.
int place_among(std::string_view word, std::string_view names) {
  const std::vector<std::string_view> list = split(names);
  const auto found =
      std::ranges::find_if(list, [&](std::string_view name) { return name.starts_with(word); });
  return word.size() < 3 || found == list.end() ? 0 : static_cast<int>(found - list.begin()) + 1;
}

/// The words of a date that names its month, sorted by what they are.
struct DateWords {
  int month = 0;
  std::vector<std::string_view> numbers;
  std::string time_of_day;
  std::string zone;

  /// False if it is none of these, nor a day of the week.
  bool take(std::string_view word) {
    if (word == "utc" || word == "gmt" || (!time_of_day.empty() && word.find_first_of("+-") == 0)) {
      zone = word == "gmt" ? "utc" : word;
    } else if (word.find(':') == 4) {  // as in a web server's "2026:09:30:00"
      numbers.push_back(word.substr(0, 4));
      time_of_day = word.substr(5);
    } else if (word.find(':') != std::string_view::npos || word == "am" || word == "pm") {
      time_of_day += word;
    } else {
      return std::ranges::all_of(split(word, "-."),
                                 [this](std::string_view part) { return take_part(part); });
    }
    return true;
  }

  bool take_part(std::string_view part) {
    const std::size_t digits = std::min(part.size(), part.find_first_not_of("0123456789"));
    if (digits > 0) {
      numbers.push_back(part.substr(0, digits));
      return digits == part.size() || std::ranges::count(split("st nd rd th"), part.substr(digits)) > 0;
    }
    if (place_among(part, "monday tuesday wednesday thursday friday saturday sunday") > 0) return true;
    if (month != 0) return false;
    month = place_among(
        part, "january february march april may june july august september october november december");
    return month != 0;
  }
};

}  // namespace

std::optional<Timestamp> time_with_named_month(std::string_view cell) {
  const auto is_letter = [](char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; };
  if (std::ranges::count_if(cell, is_letter) < 3) return std::nullopt;
  const std::string lower = to_lower(cell);
  DateWords date;
  for (const std::string_view word : split(lower, " ,/")) {
    if (!date.take(word)) return std::nullopt;
  }
  if (date.month == 0 || date.numbers.size() != 2) return std::nullopt;
  if (date.numbers[0].size() == 4) std::swap(date.numbers[0], date.numbers[1]);
  const std::string year = fmt::format("{}{}", date.numbers[1].size() == 2 ? "20" : "", date.numbers[1]);
  return time_on(year, std::to_string(date.month), date.numbers[0],
                 iso_time_of_day(date.time_of_day) + date.zone);
}

void TimeColumn::read(std::string_view cell) {
  const std::string_view date = cell.substr(0, cell.find(' '));
  const std::vector<std::string_view> parts = split(date, "/.-");
  const bool year_last = parts.size() == 3 && parts[0].size() <= 2 && parts[2].size() == 4;
  std::optional<Timestamp> by_day;
  std::optional<Timestamp> by_month;
  if (const std::optional<Timestamp> named = time_with_named_month(cell)) {
    by_day = by_month = named;
  } else if (year_last) {
    const std::string time_of_day = iso_time_of_day(cell.substr(date.size()));
    if (day_first_) by_day = time_on(parts[2], parts[1], parts[0], time_of_day);
    const bool dotted = date.find('.') != std::string_view::npos;
    if (month_first_ && !dotted) by_month = time_on(parts[2], parts[0], parts[1], time_of_day);
  } else {
    by_day = by_month = year_first_time(cell);
  }
  if (!by_day && !by_month)
    throw InputError(
        in_quotes(cell) +
        " is not a date and time, or not in the order of those above; write it like 2027-01-31T18:00:00Z");
  if (by_day != by_month && ambiguous_.empty()) ambiguous_ = cell;
  const auto extend = [](Reading& reading, std::optional<Timestamp> time) {
    if (!time) reading.reset();
    if (time && reading) reading->push_back(*time);
  };
  extend(day_first_, by_day);
  extend(month_first_, by_month);
}

std::vector<Timestamp> TimeColumn::finish() && {
  if (day_first_ && month_first_ && !ambiguous_.empty())
    throw InputError(in_quotes(ambiguous_) +
                     " may have its day or its month first; write times like 2027-01-31T18:00:00Z");
  std::vector<Timestamp> times = std::move(day_first_ ? day_first_ : month_first_).value();
  if (counts_days(times))
    throw InputError(
        "the times may be a spreadsheet's day numbers; save them as dates, like 2027-01-31 18:00:00");
  return times;
}

}  // namespace blomers::forecast
