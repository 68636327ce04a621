// Finds a device's addresses without making the caller wait for a name server.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wire/net/endpoint.hpp"

namespace blomers::snmp {

/// Reads HOST, HOST:PORT, IPV6 or [IPV6]:PORT. Throws an InputError.
wire::Endpoint parse_device_address(std::string_view text);

/// A name is looked up by a thread that ends with the lookup, and that nobody waits for.
class Lookup {
 public:
  struct Result {
    std::vector<std::string> peers;  ///< as `Login::peer`, IPv4 first
    std::string error;               ///< if there are none
  };

  explicit Lookup(const wire::Endpoint& address);

  /// Becomes readable when the result is there; -1 if it was there at once.
  int descriptor() const;
  std::optional<Result> result() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace blomers::snmp
