#include "scheduler/alerts/rules/recipients.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/text.hpp"

namespace blomers::alerts {
namespace {

bool is_made_of(std::string_view text, std::string_view signs) {
  return !text.empty() && std::ranges::all_of(text, [signs](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           signs.find(letter) != std::string_view::npos;
  });
}

/// It must go on where `allowed` ends a part, and must not climb out of it again.
bool lies_below(std::string_view url, std::string_view allowed) {
  if (!url.starts_with(allowed)) return false;
  const std::string rest = to_lower(url.substr(allowed.size()));
  if (!rest.empty() && !allowed.ends_with('/') && rest.front() != '/' && rest.front() != '?') return false;
  const std::string path = rest.substr(0, rest.find('?'));
  return std::ranges::none_of(std::array{"..", "%2e", "%2f", "%5c", "%25", "\\"},
                              [&](const char* escape) { return path.find(escape) != std::string::npos; });
}

MailSettings::Security read_security(std::string_view text) {
  if (text == "starttls") return MailSettings::Security::starttls;
  if (text == "tls") return MailSettings::Security::tls;
  if (text == "none") return MailSettings::Security::none;
  throw InputError(in_quotes(text) + " is not one of starttls, tls, none");
}

std::vector<std::string> read_webhook_prefixes(std::string_view text) {
  std::vector<std::string> urls = settings::read_list(text);
  for (const std::string& url : urls) {
    const std::string rest = url.substr(std::min(url.size(), url.find("://") + 3));
    if (!is_webhook(url) || rest.empty() || rest.starts_with('/'))
      throw InputError("each must start with http:// or https://, and a host");
  }
  return urls;
}

}  // namespace

std::vector<settings::Key> keys_of(AnnouncementSettings& settings, const std::filesystem::path& folder) {
  using Text = const std::string&;
  constexpr int submission_port = 587;
  MailSettings& mail = settings.mail;
  const auto read_sender = [&mail](Text text) {
    if (!is_mail_address(text)) throw InputError(in_quotes(text) + " is not an e-mail address");
    mail.from = text;
  };
  return {
      {.name = "mail.server",
       .read = [&mail](Text text) { mail.server = wire::Endpoint::parse(text, submission_port); }},
      {.name = "mail.security", .read = [&mail](Text text) { mail.security = read_security(text); }},
      {.name = "mail.from", .read = read_sender},
      {.name = "mail.user", .read = [&mail](Text text) { mail.user = text; }},
      {.name = "mail.password_file",
       .read = [&mail, folder](Text text) { mail.password_file = std::filesystem::absolute(folder / text); }},
      {.name = "notify.mail_domains",
       .read =
           [&settings](Text text) { settings.mail_domains = blomers::settings::read_list(to_lower(text)); }},
      {.name = "notify.webhooks",
       .read = [&settings](Text text) { settings.webhooks = read_webhook_prefixes(text); }}};
}

bool is_mail_address(std::string_view text) {
  const std::size_t at = text.find('@');
  return at != std::string_view::npos && is_made_of(text.substr(0, at), "._+-='") &&
         is_made_of(text.substr(at + 1), ".-");
}

bool is_webhook(std::string_view recipient) {
  return recipient.starts_with("http://") || recipient.starts_with("https://");
}

std::string allowed_recipient(const AnnouncementSettings& settings, const std::string& recipient) {
  if (is_webhook(recipient)) {
    const auto covers = [&](const std::string& allowed) { return lies_below(recipient, allowed); };
    // The list is not shown, since a URL is often a secret.
    if (std::ranges::none_of(settings.webhooks, covers))
      throw InputError(
          "this site does not allow that webhook; its administrator lists those that it does in "
          "notify.webhooks");
    return recipient;
  }
  if (settings.mail.server.host.empty() || settings.mail_domains.empty())
    throw InputError(
        "this site sends no e-mail; its administrator can set mail.server and notify.mail_domains");
  std::string address = recipient.substr(recipient.starts_with("mailto:") ? 7 : 0);
  if (address.find('@') == std::string::npos) address += '@' + settings.mail_domains.front();
  if (!is_mail_address(address))
    throw InputError(in_quotes(recipient) + " is neither an e-mail address nor an http or https URL");
  if (std::ranges::count(settings.mail_domains, to_lower(address.substr(address.find('@') + 1))) == 0)
    throw InputError(fmt::format("this site sends e-mail only to {}, and not to {}",
                                 fmt::join(settings.mail_domains, ", "), in_quotes(address)));
  return address;
}

}  // namespace blomers::alerts
