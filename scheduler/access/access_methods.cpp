#include "scheduler/access/access_methods.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "wire/access/pinned_token.hpp"
#include "wire/connection.hpp"

namespace blomers::service {
namespace {

constexpr std::size_t longest_certificate_name = 64;  // X.509's limit

std::string user_named_in(const Json& params) {
  auto user = required_member<std::string>(params, "user");
  if (user.empty() || user.size() > longest_certificate_name || printable(user) != user ||
      split(user).size() != 1 || trim(user) != user) {
    refuse_member("user", "from 1 to 64 bytes, with no space or control character");
  }
  return user;
}

std::string role_named_in(const Json& params) {
  return std::string(
      name_of(wire::parse_role(optional_member<std::string>(params, "role").value_or("submitter"))));
}

std::optional<Seconds> lifetime_in(const Json& params) {
  const std::optional<double> seconds = optional_member<double>(params, "lifetime");
  if (seconds && (*seconds <= 0 || *seconds > 4e9)) refuse_member("lifetime", "a positive number of seconds");
  return seconds ? std::optional(Seconds{*seconds}) : std::nullopt;
}

std::string subject_of(const db::Grant& grant) {
  return fmt::format("{} {} for {}{}{}", grant.kind, grant.id, grant.role, grant.name.empty() ? "" : " ",
                     grant.name);
}

}  // namespace

AccessMethods::AccessMethods(wire::Methods& methods, const Clock& clock, db::Database& database,
                             GroupCommit& commits, CertificateAuthority& authority,
                             AccessControl& access_control, Events events)
    : clock_(clock),
      store_(database),
      commits_(commits),
      authority_(authority),
      access_control_(access_control),
      events_(std::move(events)),
      reader_(database) {
  using enum wire::Role;
  methods.add("tokens.create", admin, "user role lifetime",
              std::bind_front(&AccessMethods::create_token, this));
  methods.add("invitations.create", admin, "user role lifetime uses",
              std::bind_front(&AccessMethods::create_invitation, this));
  methods.add("grants.list", admin, "", std::bind_front(&AccessMethods::list, this));
  methods.add("grants.revoke", admin, "id", std::bind_front(&AccessMethods::revoke_by_id, this));
  methods.add("audit.list", admin, "count", std::bind_front(&AccessMethods::list_audit, this));
  methods.add("pool.join", unprivileged, "invitation public_key name kind",
              std::bind_front(&AccessMethods::join, this));
  methods.add("pool.renew", unprivileged, "takes_authority", std::bind_front(&AccessMethods::renew, this));
  methods.add("authority.get", admin, "",
              [this](const wire::Call& call) { call.reply(describe_authority()); });
  methods.add("authority.rotate", admin, "", std::bind_front(&AccessMethods::rotate, this));
}

void AccessMethods::create_token(const wire::Call& call) {
  db::Grant grant{
      .kind = "token", .name = user_named_in(call.params()), .role = role_named_in(call.params())};
  if (const auto lifetime = lifetime_in(call.params())) grant.expires = clock_.utc() + *lifetime;
  create_ticket(call, "tokens.create", grant);
}

void AccessMethods::create_invitation(const wire::Call& call) {
  const Json& params = call.params();
  db::Grant grant{.kind = "invitation", .role = std::string(node_role)};
  if (!member(params, "user").is_null() || !member(params, "role").is_null()) {
    grant.name = user_named_in(params);
    grant.role = role_named_in(params);
  }
  grant.expires = clock_.utc() + lifetime_in(params).value_or(Seconds{3600});
  grant.uses_left = optional_member<int>(params, "uses").value_or(1);
  if (grant.uses_left < 1) refuse_member("uses", "1 or more");
  create_ticket(call, "invitations.create", grant);
}

void AccessMethods::create_ticket(const wire::Call& call, const std::string& action, db::Grant grant) {
  const wire::PinnedToken ticket{authority_.pin(), random_token()};
  grant.digest = tls::sha256(ticket.secret);
  grant.created = clock_.utc();
  grant.rotation = authority_.rotation();
  const auto saved = std::make_shared<db::Grant>(std::move(grant));
  commits_.commit(
      call, action, [this, saved] { return subject_of(*saved = store_.save(*saved)); },
      [this, call, saved, ticket] {
        access_control_.update(*saved);
        Json result = describe(*saved);
        result[saved->kind] = ticket.to_string();
        call.reply(result);
      });
}

void AccessMethods::list(const wire::Call& call) {
  Json grants = Json::array();
  for (const db::Grant& grant : store_.all()) grants.push_back(describe(grant));
  call.reply({{"grants", std::move(grants)}});
}

void AccessMethods::revoke_by_id(const wire::Call& call) {
  const auto id = required_member<std::int64_t>(call.params(), "id");
  const std::vector<db::Grant> grants = store_.all();
  const auto found = std::ranges::find(grants, id, &db::Grant::id);
  if (found == grants.end())
    throw wire::RpcError(wire::Fault::not_found,
                         fmt::format("no token, invitation or certificate has the ID {}", id));
  revoke(call, "grants.revoke", found->digest);
}

void AccessMethods::revoke(const wire::Call& call, const std::string& action, const std::string& digest) {
  const auto grant = std::make_shared<db::Grant>();
  const auto write = [this, grant, digest] {
    *grant = store_.find(digest).value();
    grant->revoked = true;
    return subject_of(store_.save(*grant));
  };
  commits_.commit(call, action, write, [this, call, grant] {
    access_control_.update(*grant);
    call.reply(describe(*grant));
    if (grant->kind == "certificate") events_.revoked(grant->digest);
  });
}

void AccessMethods::join(const wire::Call& call) {
  const auto refusal = [] {
    return wire::RpcError(
        wire::Fault::forbidden,
        "the invitation is unknown, expired, used up or revoked; ask for another with \"blomers invite\"");
  };
  const std::optional<wire::PinnedToken> ticket =
      wire::PinnedToken::parse(required_member<std::string>(call.params(), "invitation"));
  if (!ticket || access_control_.ticket_grant(ticket->to_string(), "invitation") == nullptr) throw refusal();
  const auto public_key = required_member<std::string>(call.params(), "public_key");
  const bool as_node = required_member<std::string>(call.params(), "kind") == node_role;
  const std::string name(
      utf8_prefix(printable(required_member<std::string>(call.params(), "name")), longest_certificate_name));
  if (name.empty()) refuse_member("name", "given");

  const auto invitation = std::make_shared<db::Grant>();
  const auto member = std::make_shared<db::Grant>(db::Grant{
      .kind = "certificate", .digest = tls::fingerprint_of_key(public_key), .created = clock_.utc()});
  const auto write = [=, this] {
    // Read again inside the transaction, where two who race for its last use take turns.
    *invitation = store_.find(tls::sha256(ticket->secret)).value();
    if (access_control_.status_of(*invitation) != "valid") throw refusal();
    if (as_node != (invitation->role == node_role)) {
      throw InputError(as_node ? "this invitation is for a user: give it to \"blomers join\""
                               : "this invitation is for a node: give it to \"blomers-agent --join\"");
    }
    member->name = as_node ? name : invitation->name;
    member->role = invitation->role;
    member->rotation = authority_.rotation();
    member->expires = clock_.utc() + access_control_.settings().certificate_lifetime;
    if (const auto known = store_.find(member->digest);
        known && (known->revoked || !as_node || known->role != node_role)) {
      throw wire::RpcError(wire::Fault::key_refused, "this key is revoked or in use; join with a new one");
    }
    --*invitation->uses_left;
    store_.save(*invitation);
    return fmt::format("{}, by invitation {}", subject_of(*member = store_.save(*member)), invitation->id);
  };
  commits_.commit(call, "pool.join", write, [=, this] {
    access_control_.update(*invitation);
    send_certificate(call, *member, public_key);
    events_.joined(member->digest);
  });
}

void AccessMethods::renew(const wire::Call& call) {
  const wire::Credentials credentials = call.connection()->credentials();
  if (access_control_.certificate_grant(credentials) == nullptr)
    throw wire::RpcError(wire::Fault::forbidden, "only a valid certificate can be renewed");
  const auto member = std::make_shared<db::Grant>();
  const bool takes_authority = optional_member<bool>(call.params(), "takes_authority").value_or(false);
  const auto write = [this, member, credentials, takes_authority] {
    *member = store_.find(credentials.certificate->key_fingerprint).value();
    if (takes_authority) member->rotation = authority_.rotation();
    member->expires = clock_.utc() + access_control_.settings().certificate_lifetime;
    return subject_of(store_.save(*member));
  };
  commits_.commit(call, "pool.renew", write,
                  [=, this] { send_certificate(call, *member, credentials.certificate->public_key); });
}

void AccessMethods::send_certificate(const wire::Call& call, const db::Grant& grant,
                                     const std::string& public_key) {
  access_control_.update(grant);
  const tls::Kind kind = grant.role == node_role ? tls::Kind::node : tls::Kind::user;
  call.reply({{"authority", authority_.certificate()},
              {"certificate", authority_.issue(public_key, kind, grant.name,
                                               access_control_.settings().certificate_lifetime)}});
}

void AccessMethods::list_audit(const wire::Call& call) {
  const int count = optional_member<int>(call.params(), "count").value_or(100);
  if (count < 1 || count > 100'000) refuse_member("count", "from 1 to 100000");
  reader_.read(call, [call, count](db::Database& database) {
    Json entries = Json::array();
    for (const db::AuditEntry& entry : db::AuditLog(database).latest(count)) {
      entries.push_back({{"time", unix_seconds(entry.time)},
                         {"user", entry.user},
                         {"address", entry.address},
                         {"action", entry.action},
                         {"subject", entry.subject}});
    }
    call.reply({{"entries", std::move(entries)}});
  });
}

void AccessMethods::rotate(const wire::Call& call) {
  const auto write = [this] {
    authority_.store_next_key(store_);
    return "the key after " + authority_.pin();
  };
  commits_.commit(call, "authority.rotate", write, [this, call] {
    authority_.reload(store_);
    call.reply(describe_authority());
    events_.rotated();
  });
}

Json AccessMethods::describe_authority() const {
  Json behind = Json::array();
  for (const auto& [digest, grant] : access_control_.grants()) {
    if (grant.rotation < authority_.rotation() && access_control_.status_of(grant) == "valid")
      behind.push_back(describe(grant));
  }
  std::ranges::sort(behind.get_ref<Json::array_t&>(), {},
                    [](const Json& grant) { return grant.value("id", std::int64_t{0}); });
  return {{"fingerprint", authority_.pin()},
          {"certificate", authority_.certificate()},
          {"since", unix_seconds(authority_.since())},
          {"rotations", authority_.rotation()},
          {"trusting_earlier_key", std::move(behind)}};
}

Json AccessMethods::describe(const db::Grant& grant) const {
  Json json{{"id", grant.id},
            {"kind", grant.kind},
            {"name", grant.name},
            {"role", grant.role},
            {"created", unix_seconds(grant.created)},
            {"status", access_control_.status_of(grant)}};
  if (grant.expires) json["expires"] = unix_seconds(*grant.expires);
  if (grant.uses_left) json["uses_left"] = *grant.uses_left;
  return json;
}

}  // namespace blomers::service
