// The addresses that a discovery may probe.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::snmp {

constexpr std::size_t most_addresses = 65'536;

class AddressRange {
 public:
  /// Reads addresses, networks such as "192.0.2.0/24" and spans such as "192.0.2.10-192.0.2.40" or
  /// "192.0.2.10-40", separated by commas or spaces. Throws an InputError, also for multicast addresses.
  /// An IPv4 network's first and last addresses are left out, since they may be broadcast addresses.
  explicit AddressRange(std::string_view text);

  /// An address that was named twice counts once.
  std::size_t size() const;
  /// In rising order, from 0.
  std::string at(std::size_t position) const;

 private:
  __extension__ using Number = unsigned __int128;  ///< an IPv6 address, or an IPv4 one that is mapped
  struct Span {
    Number first;
    Number last;
  };

  static Span parse_span(std::string_view text);

  std::vector<Span> spans_;  ///< rising and apart
};

}  // namespace blomers::snmp
