#include "scheduler/standby/primary.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <set>
#include <utility>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/process/system.hpp"
#include "scheduler/standby/join.hpp"
#include "scheduler/standby/relay.hpp"
#include "scheduler/standby/replica.hpp"
#include "wire/access/pinned_token.hpp"

namespace blomers::standby {
namespace {

constexpr std::string_view invitation_kind = "standby-invitation";

wire::RpcError bad_invitation() {
  return {wire::Fault::forbidden,
          R"(the invitation is unknown, expired, used or not for a standby; run "blomers invite --standby")"};
}

PairRecord first_record(const std::string& site) {
  const std::string key = tls::new_private_key();
  return {.pair = random_token(8),
          .secret = random_token(),
          .private_key = key,
          .self = {.id = tls::fingerprint_of_key(tls::public_key_of(key))},
          .is_primary = true,
          .has_copy = true,
          .site = site.empty() ? host_name() : site};
}

std::string host_in(const std::string& address) {
  return address.empty() ? "" : wire::Endpoint::parse(address, wire::scheduler_port).host;
}

}  // namespace

Primary::Primary(wire::EventLoop& loop, const Clock& clock, Parts parts, RoleSettings settings)
    : loop_(loop),
      clock_(clock),
      parts_(std::move(parts)),
      settings_(std::move(settings)),
      record_(PairRecord::load(settings_.state_dir)),
      publisher_(parts_.methods, [this](std::int64_t term) { step_down(term); }),
      tls_check_(loop, [this] { renew_tls(); }) {
  add_methods();
  publisher_.publish({record_, true, true});
  if (!record_ || !record_->peer) return;
  PairRecord record = *record_;
  record.automatic = !settings_.standby.etcd.urls.empty();
  adopt(record);
  log::info("this is the primary, in term {}", record.term);
  replicate();
}

void Primary::add_methods() {
  using enum wire::Role;
  wire::Methods& methods = parts_.methods;
  methods.add("standby.status", reader, "", [this](const wire::Call& call) { call.reply(status()); });
  methods.add("standby.promote", admin, "force", [this](const wire::Call& call) {
    call.reply({{"promoted", false}, {"status", status()}});
  });
  methods.add("standby.invite", admin, "lifetime", std::bind_front(&Primary::invite, this));
  methods.add("standby.remove", admin, "", std::bind_front(&Primary::remove, this));
  methods.add("standby.join", unprivileged, "invitation id host socket",
              std::bind_front(&Primary::join, this));
  methods.add("standby.hello", unprivileged, "*", std::bind_front(&Primary::greet, this));
  methods.add("standby.announce", unprivileged, "*", std::bind_front(&Primary::greet, this));
  methods.add("standby.relay", admin, "*", [this](const wire::Call& call) {
    if (!record_ || !is_from_peer(call, *record_))
      throw wire::RpcError(wire::Fault::forbidden, "only the standby may call this");
    call.connection()->set_credentials(relayed_credentials(call.params()));
    call.reply_text("{}");
  });
}

void Primary::invite(const wire::Call& call) {
  const double lifetime = optional_member<double>(call.params(), "lifetime").value_or(3600);
  if (lifetime <= 0 || lifetime > 4e9) refuse_member("lifetime", "a positive number of seconds");
  const wire::PinnedToken ticket{parts_.authority.pin(), random_token()};
  const auto grant = std::make_shared<db::Grant>(db::Grant{.kind = std::string(invitation_kind),
                                                           .digest = tls::sha256(ticket.secret),
                                                           .role = "standby",
                                                           .created = clock_.utc(),
                                                           .expires = clock_.utc() + Seconds{lifetime},
                                                           .uses_left = 1,
                                                           .rotation = parts_.authority.rotation()});
  const auto write = [this, grant] {
    *grant = db::GrantStore(parts_.database).save(*grant);
    return fmt::format("invitation {} for a standby", grant->id);
  };
  parts_.commits.commit(call, "standby.invite", write, [this, call, grant, ticket] {
    parts_.access_control.update(*grant);
    call.reply(
        {{"id", grant->id}, {"invitation", ticket.to_string()}, {"expires", unix_seconds(*grant->expires)}});
  });
}

void Primary::join(const wire::Call& call) {
  const wire::Credentials credentials = call.connection()->credentials();
  const std::string invitation = optional_member<std::string>(call.params(), "invitation").value_or("");
  if (credentials.relayed) throw InputError("that is a standby itself; name the primary");
  if (credentials.uid && credentials.uid != ::geteuid()) {
    throw wire::RpcError(wire::Fault::forbidden,
                         "its socket is for a standby of the same user; give HOST:PORT and an invitation");
  }
  if (!credentials.uid && parts_.access_control.ticket_grant(invitation, invitation_kind) == nullptr)
    throw bad_invitation();
  const auto write = [this, invitation, credentials] {
    if (replication_ &&
        (removing_ || record_->in_step || replication_->state() != Replication::State::lost)) {
      throw InputError(fmt::format(R"(it has a standby already, at {}; "blomers standby remove" ends that)",
                                   record_->peer->address));
    }
    if (!credentials.uid) redeem(invitation);
    return "a standby on " + (credentials.uid ? host_name() : credentials.address);
  };
  parts_.commits.commit(call, "standby.join", write, [this, call] { take_in(call); });
}

void Primary::redeem(const std::string& invitation) {
  db::GrantStore store(parts_.database);
  db::Grant grant = store.find(tls::sha256(wire::read_invitation(invitation).secret)).value();
  if (parts_.access_control.status_of(grant) != "valid") throw bad_invitation();
  grant.uses_left = 0;
  parts_.access_control.update(store.save(grant));
}

/// A standby that is lost is replaced.
void Primary::take_in(const wire::Call& call) {
  const std::shared_ptr<wire::Connection> connection = call.connection();
  if (!connection) return;
  const bool is_local = connection->credentials().uid.has_value();
  PairRecord record = record_ ? *record_ : first_record(settings_.site);
  record.self.socket = is_local ? (settings_.state_dir / wire::control_socket_name).string() : "";
  if (!is_local)
    record.self.address = wire::Endpoint{required_member<std::string>(call.params(), "host"), 1}.to_string();
  record.peer = Member{.id = required_member<std::string>(call.params(), "id"),
                       .socket = is_local ? required_member<std::string>(call.params(), "socket") : ""};
  record.automatic = !settings_.standby.etcd.urls.empty();
  adopt(record);
  replicate();
  Json answer = Greeting::of(*record_).to_json();
  answer.update({{"secret", record.secret},
                 {"site", record.site},
                 {"your_host", is_local ? host_name() : connection->credentials().address},
                 {"authority", authority_for_standby(parts_.database)}});
  call.reply(answer);
}

void Primary::greet(const wire::Call& call) {
  require_scheduler(call);
  const Greeting theirs = Greeting::from_json(call.params());
  if (!record_ || theirs.pair != record_->pair)
    throw wire::RpcError(wire::Fault::not_found, "it has no standby, or is another site's scheduler");
  if (is_from_peer(call, *record_) && theirs.outranks(*record_)) return step_down(theirs.term);
  if (is_from_peer(call, *record_) && theirs.matches(*record_)) {
    peer_host_ = call.connection()->credentials().address;
    const std::optional<wire::Endpoint> earlier = record_->peer_endpoint();
    PairRecord record = *record_;
    record.peer = theirs.from;
    adopt(record);
    if (record.peer_endpoint() != earlier) replication_->connect(tls_);
  }
  call.reply(Greeting::of(*record_).to_json());
}

void Primary::remove(const wire::Call& call) {
  if (!replication_ || removing_) throw InputError("this scheduler has no standby");
  removing_ = true;
  const auto forget = [this, call] {
    removing_ = false;
    const std::string address = record_->peer->address;
    PairRecord record = *record_;
    record.peer.reset();
    adopt(record);
    replication_.reset();
    tls_check_.cancel();
    has_alert_ = false;
    parts_.end_alert("the standby was removed");
    parts_.commits.commit(
        call, "standby.remove", [address] { return "the standby at " + address; },
        [call, address] {
          call.reply({{"address", address}});
        });
  };
  replication_->release_standby([this, call, forget](const std::string& error) {
    if (error.empty()) return loop_.post([call, forget] { call.attempt(forget); });
    removing_ = false;
    call.fail(wire::Fault::unavailable, "the standby could still take over, so it stays: " + error);
  });
}

/// Puts a changed record on disk and in force.
void Primary::adopt(PairRecord record) {
  record.self.address = public_address(parts_.bound, settings_.public_host, record.self.address);
  if (record != record_) record.save(settings_.state_dir);
  record_ = std::move(record);
  parts_.access_control.set_peer_key(record_->peer ? record_->peer->id : "");
  publisher_.publish({record_, true, true});
}

void Primary::replicate() {
  const auto in_step = [this] {
    log::info("the standby at {} is in step", record_->peer->address);
    has_alert_ = false;
    parts_.end_alert("");
  };
  const auto lost = [this](const std::string& cause) {
    if (std::exchange(has_alert_, true)) return;
    const std::string message = fmt::format("the standby at {} is lost, and the primary goes on alone: {}",
                                            record_->peer->address, cause);
    log::warning("{}", message);
    parts_.raise_alert(message);
  };
  const auto cut_off = [this](const std::string& cause) {
    log::error("the standby is lost, and may have taken over, so changes are refused: {}", cause);
    leave();
  };
  const auto described = [this](const Json& notes) {
    peers_settings_ = notes.value("settings", SettingDigests());
    peers_warnings_ = string_list_member(notes, "warnings");
  };
  peers_settings_.reset();
  peers_warnings_.clear();
  replication_.emplace(loop_, parts_.database, *record_, settings_,
                       Replication::Events{in_step, lost, [this](std::int64_t term) { step_down(term); },
                                           cut_off, std::bind_front(&Primary::check_reach, this), described});
  renew_tls();
  tls_check_.repeat(Seconds{1});
  replication_->connect(tls_);
}

void Primary::renew_tls() {
  if (tls_issuer_ == parts_.authority.certificate() && clock_.monotonic() < tls_due_) return;
  tls_issuer_ = parts_.authority.certificate();
  tls_due_ = clock_.monotonic() + Seconds{3600};
  tls_ = parts_.authority.scheduler_context("", Seconds{90 * 86400}, record_->private_key);
  replication_->use_tls(tls_);
}

/// A primary that has lost its standby, and every node on a third machine too, is the one that is cut off.
void Primary::check_reach(const std::function<void(bool)>& answer) {
  constexpr std::size_t most_asked = 32;
  const std::set<std::string> own_hosts{host_in(record_->self.address), host_in(record_->peer->address),
                                        peer_host_};
  std::vector<std::shared_ptr<wire::Connection>> nodes = publisher_.watchers();
  std::erase_if(nodes, [&](const auto& connection) {
    const wire::Credentials& shown = connection->credentials();
    return shown.local || own_hosts.contains(shown.address) || !shown.certificate ||
           shown.certificate->kind != tls::Kind::node;
  });
  if (nodes.empty()) return answer(true);
  nodes.resize(std::min(nodes.size(), most_asked));
  const auto awaited = std::make_shared<std::size_t>(nodes.size());
  const auto answered = [awaited, answer](Json&, const std::optional<wire::RpcError>& error) {
    if (*awaited == 0) return;
    *awaited = error ? *awaited - 1 : 0;
    if (*awaited == 0) answer(!error);
  };
  for (const auto& node : nodes) node->ping(answered, settings_.standby.timeout);
}

void Primary::step_down(std::int64_t term) {
  if (next_role_ != NextRole::none || !record_->peer) return;
  log::warning("the scheduler at {} has become the primary, in term {}; this one steps down",
               record_->peer->address, term);
  leave();
  *record_ = record_->deposed(term);
  record_->save(settings_.state_dir);
}

void Primary::leave() {
  next_role_ = NextRole::standby;
  loop_.output_gate().hold_until(UINT64_MAX);
  replication_->halt();
  loop_.stop();
}

Json Primary::status() const {
  constexpr std::array state_names{"lost", "copying", "catching up", "in step"};
  Json json{{"role", "primary"},
            {"term", record_ ? record_->term : 0},
            {"address",
             replication_ ? record_->self.address : public_address(parts_.bound, settings_.public_host, "")},
            {"automatic", replication_ && record_->automatic},
            {"timeout", settings_.standby.timeout.count()},
            {"warnings", warnings()}};
  if (!replication_) return json;
  const bool is_lost = replication_->state() == Replication::State::lost;
  json["peer"] = {{"address", record_->peer->address},
                  {"state", state_names.at(static_cast<std::size_t>(replication_->state()))},
                  {"connected", !is_lost}};
  if (is_lost) json["peer"]["error"] = replication_->cause();
  return json;
}

std::vector<std::string> Primary::warnings() const {
  std::vector<std::string> found = replaced_state_warnings(settings_.state_dir);
  if (!replication_) return found;
  for (const std::string& warning : peers_warnings_) found.push_back("on the standby, " + warning);
  if (!replication_->etcd_error().empty()) {
    found.push_back(fmt::format("there is no automatic failover, and changes stop if the standby is lost: {}",
                                replication_->etcd_error()));
  }
  if (!peers_settings_) return found;
  SettingDigests differing;
  std::ranges::set_symmetric_difference(settings_.shared, *peers_settings_,
                                        std::inserter(differing, differing.end()));
  std::vector<std::string> names;
  names.reserve(differing.size());
  for (const auto& [name, digest] : differing) names.push_back(name);
  if (!names.empty())
    found.push_back(fmt::format("a failover would change these settings: {}", fmt::join(names, ", ")));
  return found;
}

}  // namespace blomers::standby
