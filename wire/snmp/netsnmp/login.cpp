#include "wire/snmp/netsnmp/login.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "wire/snmp/netsnmp/pdu.hpp"

namespace blomers::snmp {
namespace {

std::string plain_name(std::string_view name) {
  std::string plain = to_lower(name);
  std::erase(plain, '-');
  return plain == "sha1" || plain == "aes128" ? plain.substr(0, 3) : plain;
}

int find_protocol(std::string_view name, std::initializer_list<std::pair<std::string_view, int>> known) {
  std::string names;
  for (const auto& [known_name, number] : known) {
    if (plain_name(known_name) == plain_name(name)) return number;
    names += (names.empty() ? "" : ", ") + std::string(known_name);
  }
  // The name is not repeated: it could be a password that was put in the wrong place.
  throw InputError("unknown protocol; use one of " + names);
}

}  // namespace

int parse_auth_protocol(std::string_view name) {
  return find_protocol(name, {{"MD5", USM_CREATE_USER_AUTH_MD5},
                              {"SHA", USM_CREATE_USER_AUTH_SHA1},
                              {"SHA-224", USM_CREATE_USER_AUTH_SHA224},
                              {"SHA-256", USM_CREATE_USER_AUTH_SHA256},
                              {"SHA-384", USM_CREATE_USER_AUTH_SHA384},
                              {"SHA-512", USM_CREATE_USER_AUTH_SHA512}});
}

int parse_privacy_protocol(std::string_view name) {
  return find_protocol(name, {{"DES", USM_CREATE_USER_PRIV_DES},
                              {"AES", USM_CREATE_USER_PRIV_AES},
                              {"AES-192", USM_CREATE_USER_PRIV_AES192},
                              {"AES-256", USM_CREATE_USER_PRIV_AES256},
                              {"AES-192-C", USM_CREATE_USER_PRIV_AES192_CISCO},
                              {"AES-256-C", USM_CREATE_USER_PRIV_AES256_CISCO}});
}

}  // namespace blomers::snmp
