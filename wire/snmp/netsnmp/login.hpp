// The address and credentials of a session with a device. They hold secrets, so they are never printed.
#pragma once

#include <string>
#include <string_view>

#include "core/units.hpp"

namespace blomers::snmp {

enum class Version { v1, v2c, v3 };

struct Login {
  std::string
      peer;  ///< "udp:ADDRESS:PORT" or "udp6:[ADDRESS]:PORT", in numbers, so that nothing is looked up
  Version version = Version::v2c;
  std::string community;
  std::string user;
  std::string auth_protocol;
  std::string auth_password;
  std::string privacy_protocol;
  std::string privacy_password;
  std::string context;
  Seconds timeout{};
  int retries = 0;
};

// These ignore letter case and hyphens, and throw an InputError that lists the names.
int parse_auth_protocol(std::string_view name);
int parse_privacy_protocol(std::string_view name);

}  // namespace blomers::snmp
