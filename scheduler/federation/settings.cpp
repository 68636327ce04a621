#include "scheduler/federation/settings.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "wire/access/pinned_token.hpp"

namespace blomers::federation {
namespace {

using Text = const std::string&;

void read_peers(Settings& settings, Text text, const std::filesystem::path& folder) {
  for (const std::string& address : settings::read_list(text)) {
    wire::Endpoint peer = wire::Endpoint::parse(address, wire::scheduler_port);
    if (peer.is_unix()) peer.path = std::filesystem::absolute(folder / peer.path);
    if (std::ranges::count(settings.peers, peer) == 0) settings.peers.push_back(std::move(peer));
  }
}

void read_invitations(Settings& settings, Text text) {
  for (const std::string& invitation : settings::read_list(text)) {
    if (!wire::PinnedToken::parse(invitation))
      throw InputError("that is not a whole invitation; copy what \"blomers sites invite\" printed");
    settings.invitations.push_back(invitation);
  }
}

std::vector<std::string> read_ids(Text text) {
  std::vector<std::string> ids = settings::read_list(to_lower(text));
  for (const std::string& id : ids) {
    if (!looks_like_id(id))
      throw InputError(in_quotes(id) + " is not a site's ID as \"blomers sites\" shows it");
  }
  return ids;
}

std::string read_engine(Text text) {
  std::string name = to_lower(text);
  if (name != "auto" && name != "ssh" && name != "slurm") throw InputError("it must be auto, ssh or slurm");
  return name;
}

}  // namespace

std::vector<settings::Key> settings_keys(Settings& s, const std::filesystem::path& folder) {
  using settings::read_duration;
  const auto key = [](const std::string& name, std::function<void(Text)> read) {
    return settings::Key{.name = "community." + name, .read = std::move(read)};
  };
  return {
      key("peers", [&s, folder](Text text) { read_peers(s, text, folder); }),
      key("invitations", [&s](Text text) { read_invitations(s, text); }),
      key("refuse", [&s](Text text) { s.refuse = read_ids(text); }),
      key("trust_sockets", [&s](Text text) { s.trust_sockets = settings::read_truth(text); }),
      key("search_together", [&s](Text text) { s.search_together = settings::read_truth(text); }),
      key("engine", [&s](Text text) { s.engine = read_engine(text); }),
      key("serve", [&s](Text text) { s.rules.serve = settings::read_list(text); }),
      key("guests",
          [&s](Text text) { s.rules.max_jobs = static_cast<int>(settings::read_whole(text, 0, 10'000)); }),
      key("core_time", [&s](Text text) { s.rules.core_time = parse_duration(text); }),
      key("hours", [&s](Text text) { s.rules.hours = model::WeeklyHours::parse(text); }),
      key("beat",
          [&s](Text text) { s.strategy.heartbeat = read_duration(text, Seconds{0.1}, Seconds{600}); }),
      key("wait", [&s](Text text) { s.strategy.wait = read_duration(text, Seconds{0.1}, Seconds{10}); }),
  };
}

}  // namespace blomers::federation
