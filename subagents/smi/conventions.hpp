// The root of BLOMERS-MIB and its textual conventions. What was not measured gives a null value.
#pragma once

#include <optional>
#include <string_view>

#include "core/clock.hpp"
#include "reports/values.hpp"
#include "wire/snmp/varbind.hpp"

namespace blomers::snmp {

/// An OID under blomersMIB.
Oid blomers_oid(std::initializer_list<std::uint32_t> arcs);

/// As BlomersResource numbers it.
constexpr std::uint32_t number_of(reports::Resource resource) {
  return static_cast<std::uint32_t>(resource) + 1;
}

/// The subtree of one resource's values.
Oid subtree_of(reports::Resource resource);

Value as_integer(std::optional<int> number);
Value as_truth(bool truth);
Value as_status(reports::Status status);
/// `number` times `scale`, rounded, and held at the ends of the range.
Value as_gauge(std::optional<double> number, double scale = 1);
Value as_share(reports::Share share);
Value as_counter(reports::Count count);
Value as_size(reports::Size size);
Value as_throughput(reports::Throughput rate);
/// At most 255 bytes, cut between characters. Empty text counts as not measured.
Value as_text(std::string_view text);
Value as_date(Timestamp time);

/// What BlomersShare gives for all of a resource.
constexpr double whole_share = 10'000;

}  // namespace blomers::snmp
