#include "scheduler/alerts/rules/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/file.hpp"
#include "core/text.hpp"

namespace blomers::alerts {
namespace {

using SettingText = const std::string&;

settings::Key alert_key(const std::string& name, std::function<void(SettingText)> read) {
  return {.name = "alerts." + name, .read = std::move(read)};
}

settings::Key duration_key(const std::string& name, Seconds& target, Seconds least = Seconds{0}) {
  return alert_key(name, [&target, least](SettingText text) {
    target = settings::read_duration(text, least, longest_hold);
  });
}

std::vector<std::string> read_urls(SettingText text) {
  std::vector<std::string> urls = settings::read_list(text);
  if (!std::ranges::all_of(urls, is_webhook)) throw InputError("each must start with http:// or https://");
  return urls;
}

std::vector<std::string> read_addresses(SettingText text) {
  std::vector<std::string> addresses = settings::read_list(text);
  for (const std::string& address : addresses) {
    if (!is_mail_address(address)) throw InputError(in_quotes(address) + " is not an e-mail address");
  }
  return addresses;
}

std::vector<std::string> read_rule_names(SettingText text, const Rules& rules) {
  std::vector<std::string> names = settings::read_list(text);
  for (const std::string& name : names) {
    if (!rules.has(name))
      throw InputError("there is no rule " + in_quotes(name) + did_you_mean(name, rules.names()));
  }
  return names;
}

std::vector<wire::Endpoint> read_sinks(SettingText text) {
  constexpr int trap_port = 162;
  std::vector<wire::Endpoint> sinks;
  for (const std::string& address : settings::read_list(text)) {
    if (sinks.emplace_back(wire::Endpoint::parse(address, trap_port)).is_unix())
      throw InputError(in_quotes(address) + " is not HOST or HOST:PORT");
  }
  return sinks;
}

/// The text is not repeated in the error: it could be a password that was put in the wrong place.
std::string read_protocol(SettingText text, const std::vector<std::string_view>& names) {
  for (const std::string_view name : names) {
    if (equals_ignoring_case(name, trim(text))) return std::string(name);
  }
  throw InputError(fmt::format("it must be one of {}", fmt::join(names, ", ")));
}

std::string read_password(std::string_view text) {
  if (text.size() < 8 || text.size() > 255) throw InputError("an SNMPv3 password has from 8 to 255 bytes");
  return std::string(text);
}

std::string first_line_of(const std::filesystem::path& file) {
  const std::string text = read_file(file, kibibytes(4));
  return text.substr(0, text.find_first_of("\r\n"));
}

/// RFC 3411 gives its length.
std::string read_engine_id(SettingText text) {
  const std::string digits = to_lower(text).substr(to_lower(text).starts_with("0x") ? 2 : 0);
  if (digits.size() % 2 != 0 || digits.size() < 10 || digits.size() > 64 ||
      digits.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw InputError("it must be from 5 to 32 bytes in hexadecimal, in quotes");
  std::string bytes;
  for (std::size_t at = 0; at < digits.size(); at += 2)
    bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  return bytes;
}

std::vector<settings::Key> trap_keys(TrapSettings& traps, const std::filesystem::path& folder) {
  const auto read_user = [&traps](SettingText text) {
    if (text.size() > 32) throw InputError("it has at most 32 bytes");
    traps.user = text;
  };
  std::vector keys{
      alert_key("trap_sinks", [&traps](SettingText text) { traps.sinks = read_sinks(text); }),
      alert_key("trap_community", [&traps](SettingText text) { traps.community = text; }),
      alert_key("trap_user", read_user),
      alert_key("trap_engine_id", [&traps](SettingText text) { traps.engine_id = read_engine_id(text); }),
      alert_key("trap_auth_protocol",
                [&traps](SettingText text) {
                  traps.auth_protocol =
                      read_protocol(text, {"MD5", "SHA", "SHA-224", "SHA-256", "SHA-384", "SHA-512"});
                }),
      alert_key("trap_privacy_protocol", [&traps](SettingText text) {
        traps.privacy_protocol =
            read_protocol(text, {"DES", "AES", "AES-192", "AES-256", "AES-192-C", "AES-256-C"});
      })};
  const auto add_password = [&](const std::string& name, std::string& password) {
    keys.push_back(alert_key(name, [&password](SettingText text) { password = read_password(text); }));
    keys.push_back(alert_key(name + "_file", [&password, folder](SettingText text) {
      password = read_password(first_line_of(folder / text));
    }));
  };
  add_password("trap_auth_password", traps.auth_password);
  add_password("trap_privacy_password", traps.privacy_password);
  return keys;
}

}  // namespace

std::vector<settings::Key> keys_of(Settings& target, const std::filesystem::path& folder) {
  Rules& rules = target.rules;
  const auto read_margin = [&rules](SettingText text) {
    rules.anomaly_margin = parse_number<double>(text).value_or(-1);
    if (rules.anomaly_margin < 0 || rules.anomaly_margin > 10)
      throw InputError("it must be a number from 0 to 10");
  };
  std::vector keys{
      duration_key("interval", target.interval, Seconds{0.05}),
      duration_key("group_wait", rules.group_wait),
      duration_key("silent_for", rules.down_hold),
      duration_key("deadline_for", rules.deadline_hold),
      duration_key("cannot_start_for", rules.blocked_hold),
      duration_key("keep_failures", rules.failure_span, Seconds{60}),
      duration_key("disk_horizon", rules.disk_horizon, Seconds{1}),
      duration_key("disk_window", rules.disk_window, Seconds{1}),
      alert_key("anomaly_margin", read_margin),
      alert_key("disabled", [&rules](SettingText text) { rules.disabled = read_rule_names(text, rules); }),
      alert_key("webhooks", [&target](SettingText text) { target.webhooks = read_urls(text); }),
      alert_key("mail_to", [&target](SettingText text) { target.mail_to = read_addresses(text); })};
  std::ranges::move(trap_keys(target.traps, folder), std::back_inserter(keys));
  return keys;
}

void check_together(const Settings& read, std::span<const settings::Setting> given) {
  const auto require = [&](bool holds, std::string_view key, std::string_view needed) {
    for (const settings::Setting& setting : given) {
      if (!holds && setting.key.starts_with(key))
        throw InputError(setting.where, fmt::format("{} needs {} too", setting.key, needed));
    }
  };
  require(read.mail_to.empty() || !read.mail.server.host.empty(), "alerts.mail_to", "mail.server");
  require(!read.traps.user.empty(), "alerts.trap_auth_password", "alerts.trap_user");
  require(!read.traps.auth_password.empty(), "alerts.trap_privacy_password", "alerts.trap_auth_password");
}

}  // namespace blomers::alerts
