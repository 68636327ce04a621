// Sizes, durations and rates as distinct types, read from and written for people.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace blomers {

using Seconds = std::chrono::duration<double>;

struct Bytes {
  std::int64_t count = 0;

  friend constexpr auto operator<=>(Bytes, Bytes) = default;
  friend constexpr Bytes operator+(Bytes a, Bytes b) { return {a.count + b.count}; }
  friend constexpr Bytes operator-(Bytes a, Bytes b) { return {a.count - b.count}; }
};

struct BytesPerSecond {
  double count = 0;

  friend constexpr auto operator<=>(BytesPerSecond, BytesPerSecond) = default;
  friend constexpr Seconds operator/(Bytes size, BytesPerSecond rate) {
    return Seconds{static_cast<double>(size.count) / rate.count};
  }
};

constexpr Bytes kibibytes(std::int64_t n) {
  return {n << 10};
}
constexpr Bytes mebibytes(std::int64_t n) {
  return {n << 20};
}
constexpr Bytes gibibytes(std::int64_t n) {
  return {n << 30};
}

// Each parser ignores letter case and a space before the unit, and throws an InputError with the
// cause if the value is negative, has no unit (zero needs none), or is out of range.

/// "4GiB" and "4G" count in powers of 1024, "4GB" in powers of 1000. At most 1 EiB.
Bytes parse_bytes(std::string_view text);

/// "90s", "1.5h", "1h 30m", "2 days" or "01:30:00". At most 100 years.
Seconds parse_duration(std::string_view text);

/// "100MB/s", "1GiB/s", "1Gbit/s", "1Gb/s" or "100Mbps". Here a lone "b" means bits.
BytesPerSecond parse_rate(std::string_view text);

std::string format_bytes(Bytes size);          ///< "3.5 GiB"
std::string format_duration(Seconds span);     ///< "1h 02m", "12.5s"
std::string format_rate(BytesPerSecond rate);  ///< "3.5 MiB/s"

}  // namespace blomers
