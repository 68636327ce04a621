#include "scheduler/federation/links/inbound_links.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "scheduler/federation/negotiation/message_json.hpp"
#include "wire/access/pinned_token.hpp"

namespace blomers::federation {
namespace {

/// A separate kind of grant, which "pool.join" does not accept.
constexpr const char* site_invitation = "site-invitation";

}  // namespace

InboundLinks::InboundLinks(wire::Methods& methods, const Clock& clock, db::Database& database,
                           service::GroupCommit& commits, service::AccessControl& access_control,
                           CertificateChains& chains, Contact self, bool trust_sockets)
    : clock_(clock),
      grants_(database),
      commits_(commits),
      access_control_(access_control),
      chains_(chains),
      self_(std::move(self)),
      trust_sockets_(trust_sockets),
      site_options_(std::make_shared<const wire::ConnectionOptions>(
          wire::ConnectionOptions{&site_methods_, [](const wire::Credentials&) {
                                    return wire::Caller{"", wire::Role::reader};
                                  }})) {
  using enum wire::Role;
  methods.add("sites.invite", admin, "lifetime", std::bind_front(&InboundLinks::invite, this));
  methods.add("sites.join", unprivileged, "invitation public_key",
              std::bind_front(&InboundLinks::join, this));
  methods.add("sites.enter", unprivileged, "passports", [this](const wire::Call& call) {
    call.reply(chains_.admit(member(call.params(), "passports")));
  });
  methods.add("sites.knock", unprivileged, "to", std::bind_front(&InboundLinks::identify, this));
  methods.add("sites.hello", unprivileged, "version site to", std::bind_front(&InboundLinks::hello, this));
}

void InboundLinks::add(std::string name, std::string_view params, Handler handler) {
  site_methods_.add(std::move(name), wire::Role::reader, params,
                    [this, handler = std::move(handler)](const wire::Call& call) {
                      handler(Contact(sessions_.at(call.connection().get()).site), call);
                    });
}

void InboundLinks::close_all() {
  for (const auto& [key, session] : std::exchange(sessions_, {})) {
    if (const auto connection = session.connection.lock())
      connection->close("the sites to trust have changed");
  }
}

void InboundLinks::identify(const wire::Call& call) const {
  if (required_member<std::string>(call.params(), "to") != self_.id)
    throw wire::RpcError(wire::Fault::not_found, "another site is at this address");
  call.reply({{"same_machine", call.connection()->credentials().local}});
}

void InboundLinks::invite(const wire::Call& call) {
  const Seconds lifetime{optional_member<double>(call.params(), "lifetime").value_or(86400)};
  if (lifetime <= Seconds{0} || lifetime > Seconds{4e9})
    refuse_member("lifetime", "a positive number of seconds");
  if (self_.address.empty()) throw InputError("this scheduler listens on no port, so no site could join it");
  const wire::PinnedToken ticket{self_.id, random_token()};
  const db::Grant grant{.kind = site_invitation,
                        .digest = tls::sha256(ticket.secret),
                        .role = "site",
                        .created = clock_.utc(),
                        .expires = clock_.utc() + lifetime,
                        .uses_left = 1};
  commits_.commit(
      call, "sites.invite",
      [this, grant] { return fmt::format("invitation {} for a site", grants_.save(grant).id); },
      [this, call, ticket, grant] {
        call.reply({{"invitation", ticket.to_string()},
                    {"address", self_.address},
                    {"expires", unix_seconds(*grant.expires)}});
      });
}

void InboundLinks::join(const wire::Call& call) {
  const auto public_key = required_member<std::string>(call.params(), "public_key");
  const SiteId id = tls::fingerprint_of_key(public_key);
  if (id == self_.id) throw InputError("that is this site itself, or a copy of its state folder");
  const auto acceptance = [this, call, public_key] {
    call.reply({{"site", to_json(self_)}, {"passport", chains_.issue(public_key)}});
  };
  if (chains_.is_refused(id)) throw wire::RpcError(wire::Fault::forbidden, "your site is refused here");
  if (is_own_user(call.connection()->credentials())) return acceptance();

  const auto ticket =
      wire::PinnedToken::parse(optional_member<std::string>(call.params(), "invitation").value_or(""));
  const auto redeem = [this, ticket, id]() -> std::string {
    std::optional<db::Grant> grant = ticket ? grants_.find(tls::sha256(ticket->secret)) : std::nullopt;
    const std::string_view status =
        grant && grant->kind == site_invitation ? access_control_.status_of(*grant) : "";
    if (status == "used" && grant->name == id) return "";  // a retry after a lost answer
    if (status != "valid") {
      throw wire::RpcError(wire::Fault::forbidden,
                           "the invitation is unknown, expired, used or revoked; ask for another with "
                           "\"blomers sites invite\"");
    }
    grant->name = id;
    grant->uses_left = 0;
    return fmt::format("site {}, by invitation {}", id, grants_.save(*grant).id);
  };
  commits_.commit(call, "sites.join", redeem, acceptance);
}

void InboundLinks::hello(const wire::Call& call) {
  const std::shared_ptr<wire::Connection> connection = call.connection();
  const wire::Credentials& shown = connection->credentials();
  const Contact site = contact_from_json(member(call.params(), "site"));
  const bool proven = shown.certificate && chains_.is_admitted(*shown.certificate) &&
                      shown.certificate->key_fingerprint == site.id;
  if ((!proven && !is_own_user(shown)) || chains_.is_refused(site.id))
    throw wire::RpcError(wire::Fault::forbidden, "your site is not in this federation, or is refused here");
  if (required_member<std::string>(call.params(), "to") != self_.id)
    throw wire::RpcError(wire::Fault::not_found, "another site is at this address now");
  if (required_member<int>(call.params(), "version") != protocol_version)
    throw InputError("the two sites run versions of blomers that cannot work together; upgrade the older");
  sessions_[connection.get()] = {site, connection};
  connection->on_close([this, key = connection.get()](const std::string&) { sessions_.erase(key); });
  connection->set_options(site_options_);
  call.reply(Json::object());
}

bool InboundLinks::is_own_user(const wire::Credentials& shown) const {
  return trust_sockets_ && shown.uid == ::geteuid();
}

}  // namespace blomers::federation
