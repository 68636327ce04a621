#include "core/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers {
namespace {

struct QuantityKind {
  std::string_view name;
  std::string_view example;
};
constexpr QuantityKind size_kind{"size", "512MiB or 4GiB"};
constexpr QuantityKind duration_kind{"duration", "90s, 5m or 1h30m"};
constexpr QuantityKind rate_kind{"rate", "100MB/s or 1Gbit/s"};

/// Reads a quantity as a series of numbers, each with its unit.
class QuantityReader {
 public:
  QuantityReader(std::string_view text, QuantityKind kind) : whole_(text), kind_(kind), rest_(text) {
    skip_spaces();
    if (rest_.starts_with('-')) refuse("it is negative");
    if (rest_.starts_with('+')) rest_.remove_prefix(1);
    if (rest_.find(',') != std::string_view::npos) {
      refuse("a comma could mark decimals or thousands, so use a point for decimals and nothing else");
    }
  }

  bool done() const { return rest_.empty(); }

  double number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{} || !std::isfinite(value) || value < 0) refuse("a number is missing");
    rest_.remove_prefix(end - rest_.data());
    skip_spaces();
    return value;
  }

  /// The unit after `value`, as written. Only a zero may go without.
  std::string_view unit_of(double value) {
    const std::string_view unit = rest_.substr(0, rest_.find_first_of("0123456789 \t\n\xc2\xe2"));
    if (unit.empty() && value != 0) refuse("it has no unit");
    rest_.remove_prefix(unit.size());
    skip_spaces();
    return unit;
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw InputError(fmt::format("{} is not a {}: {}; write it like {}", in_quotes(whole_), kind_.name, why,
                                 kind_.example));
  }

  [[noreturn]] void refuse_unit(std::string_view unit) const {
    refuse(fmt::format("the unit {} is unknown", in_quotes(unit)));
  }

 private:
  void skip_spaces() {
    // Word processors put a no-break space between a number and its unit.
    for (const std::string_view space : {"\xc2\xa0", "\xe2\x80\xaf"}) {
      if (rest_.starts_with(space)) rest_.remove_prefix(space.size());
    }
    rest_ = trim(rest_);
  }

  std::string_view whole_;
  QuantityKind kind_;
  std::string_view rest_;
};

/// What "", "k", "ki", "m", "mi" and so on multiply by; without the "i", powers of `base`.
std::optional<double> prefix_factor(std::string_view prefix, double base) {
  if (prefix.empty()) return 1;
  const std::size_t power = std::string_view("kmgtpe").find(prefix[0]);
  if (power == std::string_view::npos || (prefix.size() > 1 && prefix.substr(1) != "i")) return std::nullopt;
  return std::pow(prefix.size() > 1 ? 1024 : base, static_cast<double>(power + 1));
}

std::optional<double> size_factor(std::string_view unit) {
  for (const std::string_view suffix : {"bytes", "byte", "b"}) {
    if (unit.ends_with(suffix)) return prefix_factor(unit.substr(0, unit.size() - suffix.size()), 1000);
  }
  return prefix_factor(unit, 1024);
}

std::optional<double> duration_factor(std::string_view unit) {
  struct Unit {
    std::string_view names;
    double seconds;
  };
  static constexpr std::array<Unit, 7> units{{{"ms msec millisecond milliseconds", 0.001},
                                              {"s sec secs second seconds", 1},
                                              {"m min mins minute minutes", 60},
                                              {"h hr hrs hour hours", 3600},
                                              {"d day days", 86400},
                                              {"w week weeks", 7 * 86400},
                                              {"y year years", 365 * 86400}}};
  if (unit.empty() || unit == "s") return 1;
  for (const Unit& known : units) {
    if (std::ranges::count(split(known.names), unit) > 0) return known.seconds;
  }
  return std::nullopt;
}

double clock_style_seconds(std::string_view text, const QuantityReader& reader) {
  const std::vector<std::string_view> parts = split(trim(text), ":+");
  if (parts.size() != 3) reader.refuse("it could be hours and minutes, or minutes and seconds");
  const auto hours = parse_number<unsigned>(parts[0]);
  const auto minutes = parse_number<unsigned>(parts[1]);
  const auto seconds = parse_number<double>(parts[2]);
  if (!hours || !minutes || !seconds || *minutes >= 60 || *seconds < 0 || *seconds >= 60) {
    reader.refuse("it is not hours:minutes:seconds");
  }
  return *hours * 3600.0 + *minutes * 60.0 + *seconds;
}

std::string in_binary_units(double count) {
  constexpr std::array<std::string_view, 7> units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; std::abs(count) >= 1024 && unit + 1 < units.size(); ++unit) count /= 1024;
  const double step = std::abs(count) < 100 && unit > 0 ? 10 : 1;
  return fmt::format("{:g} {}", std::round(count * step) / step, units[unit]);
}

}  // namespace

Bytes parse_bytes(std::string_view text) {
  QuantityReader reader(text, size_kind);
  const double value = reader.number();
  const std::string_view unit = reader.unit_of(value);
  const std::optional<double> factor = size_factor(to_lower(unit));
  if (!factor) reader.refuse_unit(unit);
  if (!reader.done()) reader.refuse("something follows its unit");
  if (value * *factor > 0x1p60) reader.refuse("it is above 1 EiB");
  return {std::llround(value * *factor)};
}

Seconds parse_duration(std::string_view text) {
  QuantityReader reader(text, duration_kind);
  double total = 0;
  if (text.find(':') != std::string_view::npos) {
    total = clock_style_seconds(text, reader);
  } else {
    do {
      const double value = reader.number();
      const std::string_view unit = reader.unit_of(value);
      const std::optional<double> factor = duration_factor(to_lower(unit));
      if (!factor) reader.refuse_unit(unit);
      total += value * *factor;
    } while (!reader.done());
  }
  if (total > 100 * 365.25 * 86400) reader.refuse("it is above 100 years");
  return Seconds{total};
}

BytesPerSecond parse_rate(std::string_view text) {
  QuantityReader reader(text, rate_kind);
  const double value = reader.number();
  const std::string_view unit = reader.unit_of(value);
  if (!reader.done()) reader.refuse("something follows its unit");
  if (unit.empty()) return {0};
  const std::string lower = to_lower(unit);
  if (!lower.ends_with("/s") && !lower.ends_with("ps")) reader.refuse_unit(unit);
  const std::string_view amount = std::string_view(lower).substr(0, lower.size() - 2);
  std::optional<double> factor = size_factor(amount);
  for (const std::string_view bits : {"bits", "bit"}) {
    if (!amount.ends_with(bits)) continue;
    factor = prefix_factor(amount.substr(0, amount.size() - bits.size()), 1000);
    if (factor) *factor /= 8;
  }
  if (!factor || amount.empty()) reader.refuse_unit(unit);
  if (unit[amount.size() - 1] == 'b' && !amount.ends_with("ib")) *factor /= 8;
  if (value * *factor > 0x1p60) reader.refuse("it is above 1 EiB/s");
  return {value * *factor};
}

std::string format_bytes(Bytes size) {
  return in_binary_units(static_cast<double>(size.count));
}

std::string format_rate(BytesPerSecond rate) {
  return in_binary_units(rate.count) + "/s";
}

std::string format_duration(Seconds span) {
  const double seconds = span.count();
  if (!(std::abs(seconds) < 1e15)) return "forever";
  if (seconds < 0) return std::string("-").append(format_duration(-span));
  if (seconds > 0 && seconds < 0.9995) return fmt::format("{:.3g}ms", seconds * 1000);
  if (seconds < 59.95) return fmt::format("{:.3g}s", seconds);
  const auto two_units = [](long long minor, int per_major, char major_unit, char minor_unit) {
    if (minor % per_major == 0) return fmt::format("{}{}", minor / per_major, major_unit);
    return fmt::format("{}{} {:02}{}", minor / per_major, major_unit, minor % per_major, minor_unit);
  };
  if (std::llround(seconds) < 3600) return two_units(std::llround(seconds), 60, 'm', 's');
  if (std::llround(seconds / 60) < 24 * 60) return two_units(std::llround(seconds / 60), 60, 'h', 'm');
  return two_units(std::llround(seconds / 3600), 24, 'd', 'h');
}

}  // namespace blomers
