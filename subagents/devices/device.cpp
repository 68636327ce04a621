#include "subagents/devices/device.hpp"

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "subagents/devices/lookup.hpp"

namespace blomers::snmp {
namespace {

constexpr std::size_t longest_secret = 255;
constexpr std::size_t shortest_password = 8;  // RFC 3414
constexpr std::size_t longest_user = 32;

void require(bool condition, const char* cause) {
  if (!condition) throw InputError(cause);
}

void check_user(const Login& login) {
  require(!login.user.empty() && login.user.size() <= longest_user,
          "SNMP version 3 needs a user of 1 to 32 bytes");
  require(login.context.size() <= longest_user, "a context has at most 32 bytes");
  require(login.privacy_password.empty() || !login.auth_password.empty(),
          "privacy_password needs auth_password too");
  for (const std::string* password : {&login.auth_password, &login.privacy_password}) {
    require(password->empty() || password->size() >= shortest_password,
            "an SNMPv3 password has at least 8 bytes");
  }
  parse_auth_protocol(login.auth_protocol);
  parse_privacy_protocol(login.privacy_protocol);
}

}  // namespace

Version parse_version(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  const std::string_view number = std::string_view(lower).substr(lower.starts_with('v') ? 1 : 0);
  if (number == "1") return Version::v1;
  if (number == "2c" || number == "2") return Version::v2c;
  if (number == "3") return Version::v3;
  throw InputError("the SNMP version is 1, 2c or 3, not " + in_quotes(text));
}

std::string Secret::reveal() const {
  require(text.empty() || file.empty(), "give a secret in place or as a file, not both");
  std::string secret = text;
  if (!file.empty()) {
    const std::string content = read_text_file(file, kibibytes(64));
    const std::string_view lines = trim(content);
    secret = trim(lines.substr(0, lines.find('\n')));
    if (secret.empty()) throw InputError({file}, "it holds no secret");
  }
  require(secret.size() <= longest_secret, "a secret has at most 255 bytes");
  return secret;
}

Login login_of(const Device& device) {
  Login login{.version = device.version,
              .community = device.community.reveal(),
              .user = device.user,
              .auth_protocol = device.auth_protocol,
              .auth_password = device.auth_password.reveal(),
              .privacy_protocol = device.privacy_protocol,
              .privacy_password = device.privacy_password.reveal(),
              .context = device.context,
              .timeout = device.timeout,
              .retries = device.retries};
  if (device.version == Version::v3) {
    check_user(login);
  } else {
    require(device.user.empty() && !device.auth_password.given() && !device.privacy_password.given(),
            "a user and passwords need SNMP version 3");
    require(!login.community.empty(), "SNMP versions 1 and 2c need a community");
  }
  return login;
}

void validate(const Device& device) {
  parse_device_address(device.address);
  require(device.timeout >= Seconds{0.05} && device.timeout <= Seconds{60},
          "the timeout is from 50ms to 60s");
  require(device.retries >= 0 && device.retries <= 10, "retries are from 0 to 10");
  login_of(device);
}

}  // namespace blomers::snmp
