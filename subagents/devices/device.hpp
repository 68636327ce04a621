// A device that is polled over SNMP: where it is, and how to log in.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/units.hpp"
#include "reports/node_role.hpp"
#include "wire/snmp/netsnmp/login.hpp"

namespace blomers::snmp {

/// Reads "1", "2c" or "3", with or without a "v". Throws an InputError.
Version parse_version(std::string_view text);

/// Given in place or as a file's first line. It must never reach a log, a report or a reply.
struct Secret {
  std::string text;
  std::filesystem::path file;  ///< read at each new connection, so it can change while the agent runs

  bool given() const { return !text.empty() || !file.empty(); }
  /// Throws an InputError that names the file.
  std::string reveal() const;

  friend bool operator==(const Secret&, const Secret&) = default;
};

struct Device {
  std::string name;
  std::string address;  ///< HOST, HOST:PORT, an IPv6 address or [IPV6]:PORT
  Version version = Version::v2c;
  Secret community;
  // Version 3. The passwords that are given decide the security level.
  std::string user;
  std::string auth_protocol = "SHA";  ///< MD5, SHA, SHA-224, SHA-256, SHA-384 or SHA-512
  Secret auth_password;
  std::string privacy_protocol = "AES";  ///< DES, AES, AES-192, AES-256, or Cisco's with -C
  Secret privacy_password;
  std::string context;

  Seconds timeout{2};  ///< for each try of each request
  int retries = 2;
  reports::NodeRole role = reports::NodeRole::unstated;
  std::string site;                 ///< empty for its agent's
  std::optional<Seconds> interval;  ///< of cpu, memory, network and storage; empty for its agent's
  bool added = false;               ///< while the agent ran, and not in its settings file

  friend bool operator==(const Device&, const Device&) = default;
};

/// Throws an InputError with the cause if the device could never be polled. Sends nothing.
void validate(const Device& device);

/// With the secrets read, and no peer yet. Throws an InputError.
Login login_of(const Device& device);

}  // namespace blomers::snmp
