#include "scheduler/federation/settings.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "wire/pinned_token.hpp"

namespace blomers::federation {
namespace {

using SettingText = const std::string&;

void read_peers(Settings& settings, SettingText text, const std::filesystem::path& folder) {
  for (const std::string& address : settings::read_list(text)) {
    wire::Endpoint peer = wire::Endpoint::parse(address, wire::scheduler_port);
    if (peer.is_unix()) peer.path = std::filesystem::absolute(folder / peer.path);
    if (std::ranges::count(settings.peers, peer) == 0) settings.peers.push_back(std::move(peer));
  }
}

void read_invitations(Settings& settings, SettingText text) {
  for (const std::string& invitation : settings::read_list(text)) {
    if (!wire::PinnedToken::parse(invitation))
      throw InputError("that is not a whole invitation; copy what \"blomers sites invite\" printed");
    settings.invitations.push_back(invitation);
  }
}

std::vector<std::string> read_ids(SettingText text) {
  std::vector<std::string> ids = settings::read_list(to_lower(text));
  for (const std::string& id : ids) {
    if (!looks_like_id(id))
      throw InputError(in_quotes(id) + " is not a site's ID as \"blomers sites\" shows it");
  }
  return ids;
}

std::string read_engine(SettingText text) {
  std::string name = to_lower(text);
  if (name != "auto" && name != "ssh" && name != "slurm") throw InputError("it must be auto, ssh or slurm");
  return name;
}

}  // namespace

std::vector<settings::Key> settings_keys(Settings& settings, const std::filesystem::path& folder) {
  using settings::read_duration;
  const auto key = [&settings](const std::string& name, std::function<void(Settings&, SettingText)> read) {
    return settings::Key{.name = "community." + name,
                         .read = std::bind_front(std::move(read), std::ref(settings))};
  };
  using It = Settings&;
  return {
      key("peers", [folder](It it, SettingText text) { read_peers(it, text, folder); }),
      key("invitations", read_invitations),
      key("refuse", [](It it, SettingText text) { it.refuse = read_ids(text); }),
      key("trust_sockets", [](It it, SettingText text) { it.trust_sockets = settings::read_truth(text); }),
      key("search_together",
          [](It it, SettingText text) { it.search_together = settings::read_truth(text); }),
      key("engine", [](It it, SettingText text) { it.engine = read_engine(text); }),
      key("serve", [](It it, SettingText text) { it.rules.serve = settings::read_list(text); }),
      key("guests",
          [](It it, SettingText text) {
            it.rules.max_jobs = static_cast<int>(settings::read_whole(text, 0, 10'000));
          }),
      key("core_time", [](It it, SettingText text) { it.rules.core_time = parse_duration(text); }),
      key("hours", [](It it, SettingText text) { it.rules.hours = model::WeeklyHours::parse(text); }),
      key("beat",
          [](It it, SettingText text) {
            it.strategy.heartbeat = read_duration(text, Seconds{0.1}, Seconds{600});
          }),
      key("wait",
          [](It it, SettingText text) { it.strategy.wait = read_duration(text, Seconds{0.1}, Seconds{10}); }),
  };
}

}  // namespace blomers::federation
