#include "scheduler/standby/pairing/settings.hpp"

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "wire/access/pinned_token.hpp"

namespace blomers::standby {
namespace {

constexpr int etcd_port = 2379;

/// Gives it as "SCHEME://HOST:PORT".
std::string read_etcd_url(std::string_view text) {
  if (text.ends_with('/')) text.remove_suffix(1);
  const std::string scheme = text.starts_with("https://") ? "https://" : "http://";
  if (!text.starts_with(scheme) || text.find_first_of("/@", scheme.size()) != std::string_view::npos)
    throw InputError(in_quotes(text) + " is not a URL such as \"http://etcd1:2379\"");
  const wire::Endpoint endpoint = wire::Endpoint::parse(text.substr(scheme.size()), etcd_port);
  if (endpoint.is_unix()) throw InputError(in_quotes(text) + " names no host");
  return scheme + endpoint.to_string();
}

}  // namespace

std::vector<settings::Key> settings_keys(Settings& into, const std::filesystem::path& folder) {
  using Text = const std::string&;
  const auto key = [](const char* name, std::function<void(Text)> read) {
    return settings::Key{.name = name, .read = std::move(read)};
  };
  const auto pem_file = [folder](std::filesystem::path& path) {
    return [folder, &path](Text text) {
      path = text.empty() ? std::filesystem::path() : std::filesystem::absolute(folder / text);
      if (!path.empty() && read_file(path, mebibytes(1)).find("-----BEGIN ") == std::string::npos)
        throw InputError(path.string() + " is not a PEM file");
    };
  };
  const auto read_primary = [&into, folder](Text text) {
    into.primary.reset();
    if (text.empty()) return;
    into.primary = wire::Endpoint::parse(text, wire::scheduler_port);
    if (into.primary->is_unix()) into.primary->path = std::filesystem::absolute(folder / text);
  };
  const auto read_urls = [&into](Text text) {
    into.etcd.urls.clear();
    for (const std::string& url : settings::read_list(text)) into.etcd.urls.push_back(read_etcd_url(url));
  };
  return {
      key("standby.of", read_primary),
      key("standby.invitation",
          [&into](Text text) {
            into.invitation = text.empty() ? "" : wire::read_invitation(text).to_string();
          }),
      key("standby.timeout",
          [&into](Text text) { into.timeout = settings::read_duration(text, Seconds{0.5}, Seconds{20}); }),
      key("standby.etcd", read_urls),
      key("standby.lease",
          [&into](Text text) { into.etcd.lease = settings::read_duration(text, Seconds{1}, Seconds{60}); }),
      key("standby.etcd_authority", pem_file(into.etcd.authority)),
      key("standby.etcd_certificate", pem_file(into.etcd.certificate)),
      key("standby.etcd_key", pem_file(into.etcd.key)),
  };
}

}  // namespace blomers::standby
