// The primary's part in a pair: takes a standby in, serves its requests, and steps down when it is replaced.
#pragma once

#include <functional>
#include <optional>

#include "db/scheduler/group_commit.hpp"
#include "scheduler/access/access_control.hpp"
#include "scheduler/access/certificate_authority.hpp"
#include "scheduler/standby/pairing/pair_publisher.hpp"
#include "scheduler/standby/replication.hpp"

namespace blomers::standby {

/// Until a standby joins, it only answers that there is none. Make it before the loop first runs.
class Primary {
 public:
  /// The parts of the scheduler that it works with.
  struct Parts {
    wire::Methods& methods;
    db::Database& database;
    service::GroupCommit& commits;
    const service::CertificateAuthority& authority;
    service::AccessControl& access_control;
    wire::Endpoint bound;
    std::function<void(const std::string& message)> raise_alert;
    /// With a reason if the standby is not back, but no longer expected.
    std::function<void(const std::string& reason)> end_alert;
  };

  Primary(wire::EventLoop& loop, const Clock& clock, Parts parts, RoleSettings settings);

  void set_shared_settings(SettingDigests shared) { settings_.shared = std::move(shared); }
  /// Once it has stopped the loop.
  NextRole next_role() const { return next_role_; }

 private:
  void add_methods();
  void invite(const wire::Call& call);
  void join(const wire::Call& call);
  void redeem(const std::string& invitation);
  void take_in(const wire::Call& call);
  void greet(const wire::Call& call);
  void remove(const wire::Call& call);
  void adopt(PairRecord record);
  void replicate();
  void renew_tls();
  void check_reach(const std::function<void(bool)>& answer);
  void step_down(std::int64_t term);
  void leave();
  Json status() const;
  std::vector<std::string> warnings() const;

  wire::EventLoop& loop_;
  const Clock& clock_;
  Parts parts_;
  RoleSettings settings_;
  std::optional<PairRecord> record_;
  NextRole next_role_ = NextRole::none;
  PairPublisher publisher_;
  std::string peer_host_;  ///< where its last call came from
  bool has_alert_ = false;
  bool removing_ = false;
  std::optional<SettingDigests> peers_settings_;
  std::vector<std::string> peers_warnings_;
  std::shared_ptr<const tls::Context> tls_;
  std::string tls_issuer_;
  Instant tls_due_;
  wire::Timer tls_check_;
  std::optional<Replication> replication_;
};

}  // namespace blomers::standby
