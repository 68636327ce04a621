// The scheduler's settings for alerts: the rules, and who is told.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scheduler/alerts/rules/recipients.hpp"
#include "scheduler/alerts/rules/rules.hpp"

namespace blomers::alerts {

/// With a user, traps are of version 3, and the passwords that are given decide the security level.
struct TrapSettings {
  std::vector<wire::Endpoint> sinks;
  std::string community = "public";
  std::string user;
  std::string auth_protocol = "SHA";
  std::string auth_password;
  std::string privacy_protocol = "AES";
  std::string privacy_password;
  std::string engine_id;  ///< its bytes; empty for one that is made of the machine's name
};

struct Settings {
  Rules rules;
  Seconds interval{5};
  std::vector<std::string> webhooks;  ///< URLs, which may hold secrets
  TrapSettings traps;
  std::vector<std::string> mail_to;
  MailSettings mail;  ///< the site's, which is read apart
};

/// The keys under [alerts], to be read after the thresholds. `target` must outlive them. Paths count from
/// `folder`.
std::vector<settings::Key> keys_of(Settings& target, const std::filesystem::path& folder);

/// Throws an InputError if a setting lacks another that it needs. It gives that setting's place in `given`.
void check_together(const Settings& read, std::span<const settings::Setting> given);

}  // namespace blomers::alerts
