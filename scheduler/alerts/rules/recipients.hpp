// The site's mail server, and where jobs may send their announcements.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/settings/keys.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::alerts {

struct MailSettings {
  enum class Security { starttls, tls, none };

  wire::Endpoint server;  ///< with no host, the site sends no mail
  Security security = Security::starttls;
  std::string from;
  std::string user;  ///< empty if the server needs no login
  std::filesystem::path password_file;
};

struct AnnouncementSettings {
  MailSettings mail;
  std::vector<std::string> mail_domains;  ///< the first completes an address that has none
  std::vector<std::string> webhooks;      ///< the URLs below which jobs may post
};

/// Paths count from `folder`.
std::vector<settings::Key> keys_of(AnnouncementSettings& settings, const std::filesystem::path& folder);

/// Stricter than RFC 5322, whose "%" and "!" would have a server relay the mail to another domain.
bool is_mail_address(std::string_view text);
bool is_webhook(std::string_view recipient);

/// The URL or the whole address. Throws an InputError if the site does not allow it.
std::string allowed_recipient(const AnnouncementSettings& settings, const std::string& recipient);

}  // namespace blomers::alerts
