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

  /// Throws an Error if there is no socket to be had.
  explicit Client(Login login);
  ~Client();

  /// For SNMPv3, the first request starts discovery, and all wait for its end.
  void send(std::size_t tag, const Request& request);

  int descriptor() const;
  /// How long until `collect` is due even if nothing arrives; empty if nothing is awaited.
  std::optional<Seconds> time_until_due() const;

  /// Reads what has arrived, and repeats or gives up what is overdue. Throws an Error if keys cannot be made.
  std::vector<Outcome> collect(bool readable);

  /// Whether the device has told its SNMPv3 engine ID, which it does for anyone.
  bool discovered() const;

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace blomers::snmp
