// A scheduler that is not serving as the primary: follows the one that is, and takes over from it.
#pragma once

#include <memory>
#include <optional>

#include "scheduler/access/access_control.hpp"
#include "scheduler/standby/election.hpp"
#include "scheduler/standby/local_reads.hpp"
#include "scheduler/standby/pairing/freshness.hpp"
#include "scheduler/standby/pairing/pair_publisher.hpp"
#include "scheduler/standby/relay.hpp"
#include "scheduler/standby/replica.hpp"
#include "scheduler/standby/role.hpp"
#include "wire/server.hpp"
#include "wire/single_call.hpp"

namespace blomers::standby {

/// A primary that has been restarted or cut off waits here too, until it knows whether it has been replaced.
class Standby {
 public:
  /// The state folder must have a record with a peer. Listens. Throws an Error.
  Standby(wire::EventLoop& loop, const Clock& clock, RoleSettings settings, const wire::Endpoint& listen,
          service::AccessSettings access, LocalReads::Start start_reads);

  void reconfigure(service::AccessSettings access, SettingDigests shared);
  const wire::Endpoint& bound() const { return bound_; }
  /// Once it has stopped the loop.
  NextRole next_role() const { return next_role_; }

 private:
  // Following the primary, and serving clients: standby.cpp.
  void add_methods();
  wire::Caller authenticate(const wire::Credentials& credentials);
  void renew_tls();
  void take_hello(const wire::Call& call);
  void take_changes(const wire::Call& call);
  void install_copy(const wire::Call& call);
  void require_primary(const wire::Call& call) const;
  void answer_primary(const wire::Call& call, bool in_step, Json answer);
  void serve(const std::string& method, const wire::Call& call);
  void read_locally(const std::string& method, const wire::Call& call, std::function<void()> refuse);
  bool has_primary() const;
  void review_contact();
  void adopt(const PairRecord& record);
  std::string why_no_changes() const;
  std::vector<std::string> warnings() const;
  Json status() const;

  // Changing its role: standby_promotion.cpp.
  void tick();
  void announce();
  void take_announced(const Json& answer, const std::optional<wire::RpcError>& error);
  void take_greeting(const Greeting& theirs);
  void follow_term(std::int64_t term);
  void consult_etcd();
  void take_election(const Election::Record& found);
  Freshness::Verdict verdict() const;
  void promote_on_request(const wire::Call& call);
  void finish_promotion(const wire::Call& call, Freshness::Verdict found, std::int64_t term);
  std::string explain(Freshness::Verdict found) const;
  void promote(std::int64_t term, const std::string& user, const std::string& circumstances);
  void become_primary();

  wire::EventLoop& loop_;
  const Clock& clock_;
  RoleSettings settings_;
  LocalReads::Start start_reads_;
  PairRecord record_;
  NextRole next_role_ = NextRole::none;
  Replica replica_;
  Freshness freshness_;
  service::AccessControl access_control_;
  bool has_grants_ = false;  ///< they are read again when a client needs them
  std::shared_ptr<const tls::Context> tls_;
  std::weak_ptr<wire::Connection> primary_;
  bool had_primary_ = false;
  bool is_removed_ = false;
  bool has_asked_peer_ = false;
  std::string peer_error_;
  std::string etcd_error_;
  std::string notes_sent_;
  Instant notes_due_;
  wire::Methods methods_;
  PairPublisher publisher_;
  wire::Server server_;
  wire::Endpoint bound_;
  Relay relay_;
  std::optional<wire::SingleCall> announcement_;
  Instant announcement_due_;
  std::optional<Election> election_;
  std::optional<LocalReads> local_reads_;
  wire::Timer ticker_;
  wire::Timer tls_renewal_;
  wire::Timer stop_;
};

}  // namespace blomers::standby
