#include "subagents/smi/conventions.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <limits>

#include "core/encoding.hpp"

namespace blomers::snmp {
namespace {

Value rounded(Type type, double number, double largest) {
  if (std::isnan(number)) return {};
  return {type, static_cast<std::uint64_t>(std::round(std::clamp(number, 0.0, largest)))};
}

}  // namespace

Oid blomers_oid(std::initializer_list<std::uint32_t> arcs) {
  // Under netSnmpPlaypen, since the project has no enterprise number.
  return below({1, 3, 6, 1, 4, 1, 8072, 9999, 9999, 1}, arcs);
}

Oid subtree_of(reports::Resource resource) {
  return blomers_oid({1, number_of(resource)});
}

Value as_integer(std::optional<int> number) {
  return number ? Value{Type::integer, static_cast<std::uint32_t>(*number)} : Value{};
}

Value as_truth(bool truth) {
  return as_integer(truth ? 1 : 2);
}

Value as_status(reports::Status status) {
  return as_integer(static_cast<int>(status) + 1);
}

Value as_gauge(std::optional<double> number, double scale) {
  return number ? rounded(Type::gauge, *number * scale, std::numeric_limits<std::uint32_t>::max()) : Value{};
}

Value as_share(reports::Share share) {
  return share ? rounded(Type::gauge, *share * whole_share, whole_share) : Value{};
}

Value as_counter(reports::Count count) {
  return count ? Value{Type::counter64, *count} : Value{};
}

Value as_size(reports::Size size) {
  return size && size->count >= 0 ? as_counter(size->count) : Value{};
}

Value as_throughput(reports::Throughput rate) {
  return rate ? rounded(Type::counter64, rate->count, 0x1p63) : Value{};
}

Value as_text(std::string_view text) {
  if (text.empty()) return {};
  return {.type = Type::octets, .text = std::string(utf8_prefix(to_utf8(text), 255))};
}

Value as_date(Timestamp time) {
  const double whole = std::floor(unix_seconds(time));
  const auto seconds = static_cast<std::time_t>(whole);
  std::tm utc{};
  if (gmtime_r(&seconds, &utc) == nullptr) return {};
  const int year = utc.tm_year + 1900;
  const auto tenths = static_cast<int>((unix_seconds(time) - whole) * 10);
  Value date{Type::octets};
  for (const int field : {year >> 8, year & 0xff, utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min,
                          utc.tm_sec, tenths, int{'+'}, 0, 0}) {
    date.text += static_cast<char>(field);
  }
  return date;
}

}  // namespace blomers::snmp
