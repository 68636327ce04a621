// Following the primary, and serving clients. Changing its role is in standby_promotion.cpp.
#include "scheduler/standby/standby.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/json.hpp"
#include "core/log.hpp"
#include "db/scheduler/schema.hpp"
#include "reports/formats/prometheus.hpp"
#include "scheduler/access/certificate_authority.hpp"
#include "scheduler/standby/pairing/base64.hpp"

namespace blomers::standby {

Standby::Standby(wire::EventLoop& loop, const Clock& clock, RoleSettings settings,
                 const wire::Endpoint& listen, service::AccessSettings access, LocalReads::Start start_reads)
    : loop_(loop),
      clock_(clock),
      settings_(std::move(settings)),
      start_reads_(std::move(start_reads)),
      record_(PairRecord::load(settings_.state_dir).value()),
      replica_(settings_.state_dir),
      freshness_(clock, record_.in_step),
      access_control_(clock, {}, std::move(access)),
      publisher_(methods_, [this](std::int64_t term) { follow_term(term); }),
      server_(loop, {&methods_, std::bind_front(&Standby::authenticate, this)}),
      relay_(loop,
             [this](const std::string& method, const wire::Call& call) {
               // A closed connection tells the client that the change may have been made.
               read_locally(method, call, [call] {
                 if (const auto client = call.connection()) client->close("the primary is lost");
               });
             }),
      ticker_(loop, [this] { tick(); }),
      tls_renewal_(loop, [this] { renew_tls(); }),
      stop_(loop, [&loop] { loop.stop(); }) {
  freshness_.set_timeout(settings_.standby.timeout);
  if (!settings_.standby.etcd.urls.empty()) election_.emplace(loop, settings_.standby.etcd, record_.pair);
  access_control_.set_peer_key(record_.peer->id);
  add_methods();
  renew_tls();
  const std::string socket = settings_.state_dir / wire::control_socket_name;
  server_.listen(wire::Endpoint::unix_socket(socket));
  bound_ = server_.listen(listen);
  PairRecord record = record_;
  record.self.address = public_address(bound_, settings_.public_host, record.self.address);
  if (!record.self.socket.empty()) record.self.socket = socket;
  adopt(record);
  log::info("{} {}",
            record.is_primary ? "this was the primary, and waits to hear from" : "this is the standby of",
            record.peer->address);
  ticker_.start(Seconds{0});
}

void Standby::reconfigure(service::AccessSettings access, SettingDigests shared) {
  access_control_.configure(std::move(access));
  settings_.shared = std::move(shared);
}

void Standby::add_methods() {
  using enum wire::Role;
  methods_.add("standby.status", reader, "", [this](const wire::Call& call) { call.reply(status()); });
  methods_.add("standby.promote", admin, "force", std::bind_front(&Standby::promote_on_request, this));
  methods_.add("standby.hello", admin, "*", std::bind_front(&Standby::take_hello, this));
  methods_.add("standby.announce", unprivileged, "*", [this](const wire::Call& call) {
    require_scheduler(call);
    if (is_from_peer(call, record_)) take_greeting(Greeting::from_json(call.params()));
    call.reply(Greeting::of(record_).to_json());
  });
  methods_.add("standby.apply", admin, "*", std::bind_front(&Standby::take_changes, this));
  methods_.add("standby.copy", admin, "*", [this](const wire::Call& call) {
    require_primary(call);
    replica_.take_part_of_copy(required_member<std::uint64_t>(call.params(), "offset"),
                               from_base64(required_member<std::string>(call.params(), "data")));
    answer_primary(call, false, Json::object());
  });
  methods_.add("standby.install", admin, "*", std::bind_front(&Standby::install_copy, this));
  methods_.add("standby.relay", admin, "*", [](const wire::Call& call) {
    call.fail(wire::Fault::unavailable, "this is not the primary");
  });
  // Relayed, its answer would be lost with the standby.
  methods_.add("standby.remove", admin, "", [this](const wire::Call& /*call*/) {
    throw InputError(
        fmt::format("this scheduler is not serving as the primary; ask {}", record_.peer->address));
  });
  methods_.set_fallback(std::bind_front(&Standby::serve, this));

  methods_.add_page("/healthz", unprivileged, [this] {
    if (!has_primary()) return http::Response{.status = 503, .body = "there is no primary\n"};
    if (!record_.in_step) return http::Response{.status = 503, .body = "the standby is behind\n"};
    return http::Response{.body = "ok\n"};
  });
  methods_.add_page("/metrics", reader, [this] {
    reports::PrometheusPage page;
    page.add("blomers_standby_has_primary", "Whether the standby hears its primary", has_primary() ? 1 : 0);
    page.add("blomers_standby_in_step", "Whether the standby has all that was acknowledged",
             verdict() == Freshness::Verdict::in_step ? 1 : 0);
    return http::Response{200, std::string(reports::PrometheusPage::content_type), page.text()};
  });
}

wire::Caller Standby::authenticate(const wire::Credentials& credentials) {
  const bool has_grant = !credentials.token.empty() ||
                         (credentials.certificate && credentials.certificate->kind != tls::Kind::scheduler);
  if (has_grant && !has_grants_) {
    access_control_.replace_grants(db::GrantStore(replica_.database()).all());
    has_grants_ = true;
  }
  return access_control_.authenticate(credentials);
}

void Standby::renew_tls() {
  db::GrantStore grants(replica_.database());
  const std::string& address = record_.self.address;
  const std::string host =
      address.empty() ? "" : " " + wire::Endpoint::parse(address, wire::scheduler_port).host;
  tls_ = service::CertificateAuthority(clock_, grants)
             .scheduler_context("localhost 127.0.0.1 ::1" + host, Seconds{90 * 86400}, record_.private_key);
  server_.use_tls(tls_);
  tls_renewal_.start(Seconds{3600});
}

void Standby::take_hello(const wire::Call& call) {
  if (!is_from_peer(call, record_)) throw wire::RpcError(wire::Fault::forbidden, "this is not your standby");
  const Json& params = call.params();
  const Greeting theirs = Greeting::from_json(params);
  take_greeting(theirs);
  Json answer = Greeting::of(record_).to_json();
  if (record_.is_primary || !theirs.matches(record_) || theirs.term < record_.term) return call.reply(answer);
  const std::size_t own_schema = db::scheduler_schema().migrations.size();
  if (const auto schema = required_member<std::size_t>(params, "schema"); schema != own_schema) {
    freshness_.answering(false);
    PairRecord record = record_;
    record.in_step = false;
    adopt(record);
    throw InputError(
        fmt::format("the primary's database has version {}, and the standby's {}; upgrade the {}", schema,
                    own_schema, schema < own_schema ? "primary" : "standby"));
  }
  if (const auto connection = call.connection(); connection != primary_.lock()) {
    if (const auto earlier = std::exchange(primary_, connection).lock())
      earlier->close("it has dialled again");
    connection->on_close([this](const std::string&) { ticker_.start(Seconds{0}); });
    notes_sent_.clear();
    notes_due_ = {};
  }
  freshness_.set_timeout(Seconds{required_member<double>(params, "timeout")});
  PairRecord record = record_;
  record.automatic = required_member<bool>(params, "automatic");
  adopt(record);
  answer["log"] = replica_.log_id();
  const bool continues = !replica_.log_id().empty() && member(params, "log") == replica_.log_id();
  answer_primary(call, continues && required_member<bool>(params, "in_step"), std::move(answer));
}

void Standby::take_changes(const wire::Call& call) {
  require_primary(call);
  const std::set<std::string> tables =
      replica_.apply(required_member<Position>(call.params(), "position"),
                     from_base64(required_member<std::string>(call.params(), "data")));
  answer_primary(call, required_member<bool>(call.params(), "in_step"), Json::object());
  if (!tables.empty()) local_reads_.reset();
  if (tables.contains("grants")) has_grants_ = false;
  if (std::ranges::any_of(tables, [](const std::string& table) { return table.starts_with("authority"); }))
    renew_tls();
}

void Standby::install_copy(const wire::Call& call) {
  require_primary(call);
  local_reads_.reset();
  has_grants_ = false;
  replica_.install_copy(required_member<std::uint64_t>(call.params(), "size"),
                        required_member<std::string>(call.params(), "log"),
                        required_member<Position>(call.params(), "position"), record_.diverged);
  PairRecord record = record_;
  record.has_copy = true;
  record.diverged = false;
  adopt(record);
  renew_tls();
  notes_due_ = {};
  answer_primary(call, false, Json::object());
}

void Standby::require_primary(const wire::Call& call) const {
  if (record_.is_primary || call.connection() != primary_.lock())
    throw wire::RpcError(wire::Fault::forbidden, "this is not your standby");
}

void Standby::answer_primary(const wire::Call& call, bool in_step, Json answer) {
  if (in_step != record_.in_step) {
    PairRecord record = record_;
    record.in_step = in_step;
    adopt(record);
    log::info("the standby is {}", in_step ? "in step" : "behind");
  }
  freshness_.answering(in_step);
  is_removed_ = false;
  peer_error_.clear();
  etcd_error_.clear();
  answer["received"] = replica_.received();
  answer["stored"] = replica_.stored();
  if (clock_.monotonic() >= notes_due_) {
    notes_due_ = clock_.monotonic() + Seconds{1};
    Json notes{{"settings", settings_.shared}, {"warnings", warnings()}};
    if (const std::string text = dump_json(notes); std::exchange(notes_sent_, text) != text)
      answer["notes"] = std::move(notes);
  }
  call.reply(answer);
  review_contact();
}

void Standby::serve(const std::string& method, const wire::Call& call) {
  review_contact();
  // An agent has no role, but its reports are larger than a stranger's messages may be.
  if (const auto agent = call.connection();
      method == "pool.attach" && agent &&
      access_control_.certificate_grant(agent->credentials()) != nullptr) {
    agent->set_options(std::make_shared<const wire::ConnectionOptions>(
        wire::ConnectionOptions{&methods_,
                                std::bind_front(&Standby::authenticate, this),
                                {.unprivileged_message = wire::Limits{}.message, .values = 4'000'000}}));
  }
  if (has_primary()) return relay_.forward({record_.peer_endpoint().value(), tls_}, method, call);
  read_locally(method, call, [call, why = why_no_changes()] { call.fail(wire::Fault::unavailable, why); });
}

void Standby::read_locally(const std::string& method, const wire::Call& call, std::function<void()> refuse) {
  const std::shared_ptr<wire::Connection> client = call.connection();
  if (!client || !client->is_open()) return;
  // Starting the reader takes as long as a promotion, and delays one, so the commonest changes do not.
  if (method == "pool.attach" || method == "jobs.submit" || method.starts_with("dispatch.")) return refuse();
  // In the copy, no job will end.
  if (method == "jobs.wait" || call.caller().role == wire::Role::unprivileged) return refuse();
  if (!record_.has_copy || is_removed_ || next_role_ != NextRole::none) return refuse();
  if (!local_reads_) local_reads_.emplace(loop_, start_reads_);
  local_reads_->answer(method, call, std::move(refuse));
}

bool Standby::has_primary() const {
  const std::shared_ptr<wire::Connection> connection = primary_.lock();
  return !record_.is_primary && connection && connection->is_open() && freshness_.hears_primary();
}

void Standby::review_contact() {
  const bool hears = has_primary();
  if (std::exchange(had_primary_, hears) == hears) return;
  publisher_.publish({record_, false, hears});
  if (hears) return local_reads_.reset();
  if (next_role_ == NextRole::none) log::warning("the primary at {} is lost", record_.peer->address);
  relay_.hang_up();
}

/// Puts a changed record on disk and in force.
void Standby::adopt(const PairRecord& record) {
  if (record != record_) record.save(settings_.state_dir);
  record_ = record;
  publisher_.publish({record_, false, had_primary_});
}

std::string Standby::why_no_changes() const {
  const std::string& peer = record_.peer->address;
  if (next_role_ != NextRole::none) return "this scheduler is becoming the primary; try again";
  if (is_removed_) return fmt::format("this standby has been removed; use the primary at {}", peer);
  if (record_.is_primary) {
    return fmt::format(
        R"(this scheduler waits to hear whether its standby at {} has taken over; if that is off, run "blomers promote --force" here)",
        peer);
  }
  return fmt::format(
      R"(this is a standby, and its primary at {} is lost; "blomers promote" makes it take over)", peer);
}

std::vector<std::string> Standby::warnings() const {
  std::vector<std::string> found = replaced_state_warnings(settings_.state_dir);
  if (is_removed_) found.push_back(why_no_changes() + "; to join again, delete standby.json and restart");
  if (!etcd_error_.empty()) found.push_back("there is no automatic failover: " + etcd_error_);
  if (record_.automatic && !election_)
    found.emplace_back("standby.etcd is not set, so there is no automatic failover");
  return found;
}

Json Standby::status() const {
  constexpr std::array verdict_names{"in step", "unknown", "unknown", "behind"};
  Json peer{{"address", record_.peer->address},
            {"state", verdict_names.at(static_cast<std::size_t>(verdict()))},
            {"connected", has_primary()}};
  if (!has_primary()) peer["error"] = peer_error_.empty() ? "no answer" : peer_error_;
  return {{"role", record_.is_primary ? "waiting" : "standby"},
          {"term", record_.term},
          {"address", record_.self.address},
          {"automatic", record_.automatic && election_},
          {"timeout", freshness_.timeout().count()},
          {"peer", std::move(peer)},
          {"warnings", warnings()}};
}

}  // namespace blomers::standby
