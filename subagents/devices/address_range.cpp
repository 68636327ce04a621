#include "subagents/devices/address_range.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::snmp {
namespace {

__extension__ using AddressNumber = unsigned __int128;
using AddressBytes = std::array<unsigned char, 16>;

constexpr AddressNumber mapped_ipv4 = AddressNumber{0xffff} << 32;

bool is_ipv4(AddressNumber address) {
  return address >> 32 == mapped_ipv4 >> 32;
}

[[noreturn]] void refuse_range(std::string_view text, std::string_view cause) {
  throw InputError(fmt::format("{} is not a range to probe: {}", in_quotes(text), cause));
}

AddressNumber address_number(std::string_view address, std::string_view range) {
  const std::string text =
      (address.find(':') == std::string_view::npos ? "::ffff:" : "") + std::string(address);
  AddressBytes bytes{};
  if (printable(text) != text || inet_pton(AF_INET6, text.c_str(), bytes.data()) != 1)
    refuse_range(range, "write it as 192.0.2.0/24 or 192.0.2.10-192.0.2.40, with no name or port");
  AddressNumber number = 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return number;
}

std::string address_text(AddressNumber address) {
  AddressBytes bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[15 - i] = static_cast<unsigned char>(address >> (8 * i));
  std::array<char, INET6_ADDRSTRLEN> text{};
  const bool ipv4 = is_ipv4(address);
  return inet_ntop(ipv4 ? AF_INET : AF_INET6, &bytes[ipv4 ? 12 : 0], text.data(), text.size());
}

/// False for "this network", multicast and the broadcast address, which reach hosts that nobody named.
bool is_unicast(AddressNumber address) {
  if (!is_ipv4(address)) return address != 0 && address >> 120 != 0xff;
  const auto first_byte = static_cast<unsigned char>(address >> 24);
  return first_byte != 0 && first_byte < 224;
}

[[noreturn]] void refuse_size(std::string_view text) {
  refuse_range(text, "it has more than 65,536 addresses; probe it in parts");
}

}  // namespace

AddressRange::Span AddressRange::parse_span(std::string_view text) {
  const std::size_t mark = text.find_first_of("/-");
  const Number first = address_number(text.substr(0, mark), text);
  if (mark == std::string_view::npos) return {first, first};
  const std::string_view rest = text.substr(mark + 1);
  const auto number = parse_number<std::uint8_t>(rest);
  if (text[mark] == '-') {
    const Number last = number && is_ipv4(first) ? (first >> 8 << 8) + *number : address_number(rest, text);
    if (last < first || is_ipv4(first) != is_ipv4(last))
      refuse_range(text, "its end does not follow its start");
    return {first, last};
  }
  const int width = is_ipv4(first) ? 32 : 128;
  if (!number || *number > width) refuse_range(text, fmt::format("its prefix length is from 0 to {}", width));
  const int host_bits = width - *number;
  if (host_bits > 16) refuse_size(text);
  const Number network = first >> host_bits << host_bits;
  const Number margin = is_ipv4(first) && host_bits > 1 ? 1 : 0;
  return {network + margin, network + (Number{1} << host_bits) - 1 - margin};
}

AddressRange::AddressRange(std::string_view text) {
  std::vector<Span> given;
  for (const std::string_view part : split(text, ", \t\r\n")) {
    const Span span = given.emplace_back(parse_span(part));
    if (span.last - span.first >= most_addresses) refuse_size(part);
    if (!is_unicast(span.first) || !is_unicast(span.last)) refuse_range(part, "it is not of single hosts");
  }
  if (given.empty()) refuse_range(text, "it names no address");
  std::ranges::sort(given, [](const Span& a, const Span& b) { return a.first < b.first; });
  for (const Span& span : given) {
    if (spans_.empty() || span.first > spans_.back().last) spans_.push_back(span);
    spans_.back().last = std::max(spans_.back().last, span.last);
  }
  if (size() > most_addresses) refuse_size(text);
}

std::size_t AddressRange::size() const {
  std::size_t count = 0;
  for (const Span& span : spans_) count += static_cast<std::size_t>(span.last - span.first) + 1;
  return count;
}

std::string AddressRange::at(std::size_t position) const {
  for (const Span& span : spans_) {
    if (position <= span.last - span.first) return address_text(span.first + position);
    position -= static_cast<std::size_t>(span.last - span.first) + 1;
  }
  throw std::out_of_range("past the end of a range of addresses");
}

}  // namespace blomers::snmp
