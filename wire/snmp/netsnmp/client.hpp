// A non-blocking SNMP session with one device.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "wire/snmp/exchange.hpp"
#include "wire/snmp/netsnmp/login.hpp"

namespace blomers::snmp {

class Client {
 public:
  /// Every request gets exactly one.
  struct Outcome {
    std::size_t tag;
    Response response;
  };

  virtual ~Client() = default;

  /// For SNMPv3, the first request starts discovery, and all wait for its end.
  virtual void send(std::size_t tag, const Request& request) = 0;

  virtual int descriptor() const = 0;
  /// How long until `collect` is due even if nothing arrives; empty if nothing is awaited.
  virtual std::optional<Seconds> time_until_due() const = 0;

  /// Reads what has arrived, and repeats or gives up what is overdue. Throws an Error if keys cannot be made.
  virtual std::vector<Outcome> collect(bool readable) = 0;

  /// Whether the device has told its SNMPv3 engine ID, which it does for anyone.
  virtual bool discovered() const = 0;
};

/// Throws an Error if there is no socket to be had.
std::unique_ptr<Client> open_client(Login login);

}  // namespace blomers::snmp
