#include "scheduler/federation/joining.hpp"

#include "core/backoff.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "wire/access/pinned_token.hpp"

namespace blomers::federation {

Joining::Joining(wire::EventLoop& loop, PeerStore& store, CertificateChains& chains,
                 std::function<void(const Contact&)> joined)
    : loop_(loop), store_(store), chains_(chains), joined_(std::move(joined)) {
  for (const Peer& peer : store_.peers()) {
    chains_.add(peer.chain);
    joined_(peer.contact);
  }
}

void Joining::configure(const Settings& settings) {
  attempts_.clear();
  std::set<std::string> known;  // addresses and IDs
  for (const Peer& peer : store_.peers()) known.insert({peer.address, peer.contact.id});
  for (const wire::Endpoint& peer : settings.peers) {
    if (peer.is_unix()) {
      add_attempt({peer}, "");
      continue;
    }
    const std::size_t before = attempts_.size();
    for (const std::string& invitation : settings.invitations) {
      const std::string pin = wire::PinnedToken::parse(invitation)->pin;
      if (!known.contains(pin)) add_attempt({peer, tls::Context::pinned_to(pin)}, invitation);
    }
    if (attempts_.size() == before && !known.contains(peer.to_string())) {
      log::error(
          "cannot join {}: give --invitation what \"blomers sites invite\" prints there, or name its socket",
          peer.to_string());
    }
  }
}

void Joining::add_attempt(wire::Target target, std::string invitation) {
  Attempt& attempt = attempts_.emplace_back();
  attempt.target = std::move(target);
  attempt.invitation = std::move(invitation);
  attempt.retry.emplace(loop_, [this, &attempt] { try_to_join(attempt); });
  attempt.retry->start(Seconds{0});
}

void Joining::try_to_join(Attempt& attempt) {
  const wire::Endpoint& peer = attempt.target.endpoint;
  const auto try_later = [&attempt, &peer](const std::string& cause, Seconds longest_pause) {
    if (std::exchange(attempt.cause, cause) != cause)
      log::warning("cannot join {}: {}", peer.to_string(), cause);
    attempt.pause = Backoff{Seconds{0.2}, longest_pause}.after(attempt.pause);
    attempt.retry->start(attempt.pause);
  };
  if (peer.is_unix() && !wire::is_own_users_socket(peer.path))
    return try_later("no scheduler of this user has its control.sock there", Seconds{3});
  attempt.call.emplace(
      loop_, attempt.target, "sites.join",
      Json{{"invitation", attempt.invitation}, {"public_key", chains_.public_key()}},
      [this, &peer, try_later](Json& acceptance, const std::optional<wire::RpcError>& error) {
        if (error)
          return try_later(error->what(), Seconds{error->fault() == wire::Fault::unavailable ? 3 : 300});
        try {
          store_acceptance(peer, acceptance);
        } catch (const Error& fault) {
          try_later(fault.what(), Seconds{300});
        }
      });
}

void Joining::store_acceptance(const wire::Endpoint& peer, const Json& acceptance) {
  Contact site = contact_from_json(member(acceptance, "site"));
  (peer.is_unix() ? site.socket : site.address) = peer.to_string();
  const CertificateChain chain = string_list_member(acceptance, "passport");
  chains_.add(chain);
  store_.save_peer({peer.to_string(), site, chain});
  log::info("joined the site {} at {}", in_quotes(site.name), peer.to_string());
  joined_(site);
}

}  // namespace blomers::federation
