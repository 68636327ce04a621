#include "planner/slurm/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <ctime>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::slurm {
namespace {

constexpr Seconds a_day{86400};

std::tm local_time_of(Timestamp time) {
  const auto seconds = static_cast<std::time_t>(unix_seconds(time));
  std::tm fields{};
  ::localtime_r(&seconds, &fields);
  return fields;
}

Timestamp timestamp_of(std::tm fields) {
  fields.tm_isdst = -1;
  return from_unix_seconds(static_cast<double>(std::mktime(&fields)));
}

/// "+90", "-2days".
Seconds parse_offset(std::string_view text) {
  const std::size_t unit_start = std::min(text.find_first_not_of("0123456789", 1), text.size());
  const std::optional<unsigned> count = parse_number<unsigned>(text.substr(1, unit_start - 1));
  constexpr std::array<std::pair<std::string_view, int>, 5> units{
      {{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 604800}}};
  for (const auto& [name, length] : units) {
    if (count && *count < 4e9 / length && name.starts_with(trim(text.substr(unit_start))))
      return Seconds{(text.front() == '-' ? -1.0 : 1.0) * *count * length};
  }
  throw InputError(in_quotes(text) + " is not like +90, +2hours or -1day");
}

/// `base` with the fields that the first matching format reads from all of `text`.
std::optional<std::tm> read_fields(const std::string& text, std::string_view formats, const std::tm& base) {
  for (const std::string_view format : split(formats, "|")) {
    std::tm fields = base;
    const char* const end = ::strptime(text.c_str(), std::string(format).c_str(), &fields);
    if (end != nullptr && *end == '\0') return fields;
  }
  return std::nullopt;
}

std::string_view hour_named(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> hours{{{"midnight", "0:00"},
                                                                                {"elevenses", "11:00"},
                                                                                {"noon", "12:00"},
                                                                                {"fika", "15:00"},
                                                                                {"teatime", "16:00"}}};
  for (const auto& [name, hour] : hours) {
    if (name == word) return hour;
  }
  return word;
}

}  // namespace

int parse_count(std::string_view text) {
  const std::optional<int> count = parse_number<int>(trim(text));
  if (!count || *count < 1 || *count > 1'000'000)
    throw InputError(in_quotes(text) + " is not a whole number from 1 to 1000000");
  return *count;
}

std::optional<Seconds> parse_time_limit(std::string_view text) {
  const std::string plain = to_lower(trim(text));
  if (plain == "unlimited" || plain == "infinite" || plain == "-1") return std::nullopt;
  std::string shape;
  for (const char letter : plain) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit || !shape.ends_with('0')) shape += is_digit ? '0' : letter;
  }
  using Units = std::array<int, 4>;
  constexpr Units with_days{86400, 3600, 60, 1};
  constexpr std::array<std::pair<std::string_view, Units>, 6> forms{{{"0", {60}},
                                                                     {"0:0", {60, 1}},
                                                                     {"0:0:0", {3600, 60, 1}},
                                                                     {"0-0", with_days},
                                                                     {"0-0:0", with_days},
                                                                     {"0-0:0:0", with_days}}};
  const auto* const form = std::ranges::find(forms, shape, &std::pair<std::string_view, Units>::first);
  if (form == forms.end())
    throw InputError(in_quotes(text) + " is not minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S");
  Seconds span{0};
  std::size_t position = 0;
  for (const std::string_view part : split(plain, "-:"))
    span += Seconds{parse_number<double>(part).value_or(1e18) * form->second.at(position++)};
  if (span > a_day * 36500) throw InputError(in_quotes(text) + " is more than 100 years");
  if (span.count() == 0) return std::nullopt;
  return Seconds{std::ceil(span.count() / 60) * 60};
}

Bytes parse_memory(std::string_view text) {
  const std::string plain = to_lower(trim(text));
  const std::size_t unit_start = std::min(plain.find_first_not_of("0123456789."), plain.size());
  const std::optional<double> amount = parse_number<double>(plain.substr(0, unit_start));
  const std::string_view unit =
      unit_start == plain.size() ? "m" : trim(std::string_view(plain).substr(unit_start));
  const std::size_t power = std::string_view("kmgtp").find(unit.front());
  if (!amount || power == std::string_view::npos ||
      (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib"))
    throw InputError(in_quotes(text) + " is not a number of MiB, or one with K, M, G or T");
  const double mib = std::ceil(*amount * std::pow(1024.0, static_cast<double>(power) - 1));
  if (mib > 1 << 30) throw InputError(in_quotes(text) + " is more than 1 PiB");
  return mebibytes(static_cast<std::int64_t>(mib));
}

Timestamp parse_moment(std::string_view text, Timestamp now, Tense tense) {
  const std::string plain = to_lower(trim(text));
  if (plain == "now") return now;
  if (plain.starts_with("now+") || plain.starts_with("now-")) return now + parse_offset(plain.substr(3));
  std::tm day = local_time_of(now);
  day.tm_hour = day.tm_min = day.tm_sec = 0;
  if (plain == "tomorrow") ++day.tm_mday;
  if (plain == "today" || plain == "tomorrow") return timestamp_of(day);
  if (auto fields = read_fields(std::string(hour_named(plain)), "%R|%T|%I %p|%I:%M %p|%I:%M:%S %p", day)) {
    if (tense == Tense::future && timestamp_of(*fields) < now) ++fields->tm_mday;
    return timestamp_of(*fields);
  }
  constexpr std::string_view dates =
      "%F|%Ft%H|%Ft%R|%Ft%T|%F %R|%F %T|%m/%d|%m/%d-%R|%m/%d-%T|%D|%D-%R|%D-%T|%m.%d|%m.%d.%y|%m%d|%m%d%y";
  if (const auto fields = read_fields(plain, dates, day)) return timestamp_of(*fields);
  throw InputError(in_quotes(text) + " is not a time like now+1hour, 16:00 or 2027-01-31T18:00");
}

int parse_signal(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  const std::string name = lower.substr(lower.starts_with("sig") ? 3 : 0);
  for (int number = 1; number < NSIG; ++number) {
    const char* const known = ::sigabbrev_np(number);
    if (name == std::to_string(number) || (known != nullptr && equals_ignoring_case(name, known)))
      return number;
  }
  throw InputError(in_quotes(text) + " is not a signal");
}

Seconds EndSignal::delay(Seconds time_limit) const {
  // Slurm looks at time limits every 30 s, so even a signal that is due at once leaves time to set a trap.
  return before < time_limit ? time_limit - before : Seconds{30};
}

EndSignal parse_end_signal(std::string_view text) {
  EndSignal wanted;
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    const std::string flags = to_lower(text.substr(0, colon));
    if (flags.find_first_not_of("br") != std::string::npos)
      throw InputError(in_quotes(flags) + " is not B or R");
    wanted.batch_shell = flags.find('b') != std::string::npos;
    text.remove_prefix(colon + 1);
  }
  const std::size_t at = text.find('@');
  wanted.number = parse_signal(text.substr(0, at));
  if (at == std::string_view::npos) return wanted;
  const std::optional<std::uint16_t> before = parse_number<std::uint16_t>(text.substr(at + 1));
  if (!before) throw InputError(in_quotes(text.substr(at + 1)) + " is not from 0 to 65535 seconds");
  wanted.before = Seconds{*before};
  return wanted;
}

std::string long_duration(Seconds span) {
  const auto all = static_cast<std::int64_t>(std::max(0.0, span.count()));
  const std::string rest = fmt::format("{:02}:{:02}:{:02}", all / 3600 % 24, all / 60 % 60, all % 60);
  return span < a_day ? rest : fmt::format("{}-{}", all / 86400, rest);
}

std::string short_duration(Seconds span) {
  const std::string text = long_duration(span);
  constexpr std::size_t before_last_minute = 4;
  return text.substr(std::min(text.find_first_not_of("0:"), before_last_minute));
}

std::string memory_text(Bytes size) {
  std::int64_t amount = (size.count + mebibytes(1).count - 1) >> 20;
  if (amount == 0) return "0";
  std::string_view units = "MGTP";
  for (; amount % 1024 == 0 && units.size() > 1; amount /= 1024) units.remove_prefix(1);
  return fmt::format("{}{}", amount, units.front());
}

std::string moment_text(Timestamp time) {
  std::string text = format_local_time(time);
  std::ranges::replace(text, ' ', 'T');
  return text;
}

}  // namespace blomers::slurm
