// An enrolled agent's outgoing link to its scheduler. It works behind NAT, and renews the certificate.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "subagents/service/settings/settings.hpp"
#include "wire/access/membership.hpp"
#include "wire/link.hpp"

namespace blomers::agent {

/// Until the node is enrolled it costs nothing: TLS is not even set up.
class SchedulerLink {
 public:
  /// Adds "pool.*" to `methods`, all of which the scheduler may call.
  /// `take_new_id` is called if the node's ID is another machine's, and says whether it could.
  SchedulerLink(wire::EventLoop& loop, wire::Methods& methods, StartupSettings startup,
                std::function<bool()> take_new_id);

  /// Reads membership.json, and reconnects if that has changed. Throws if it is damaged.
  void reload();

 private:
  void watch_expiry();
  void attach(wire::Connection& connection);
  void take_attach_result(const std::optional<wire::RpcError>& refusal);
  void renew_if_due();
  void take_certificate(const Json& answer);
  void enter(std::string_view state, const std::string& cause);
  Json status() const;

  wire::EventLoop& loop_;
  const wire::Methods& methods_;
  StartupSettings startup_;
  std::filesystem::path file_;
  std::function<bool()> take_new_id_;
  std::string instance_;  ///< tells this process from its copy on a cloned machine
  std::optional<wire::Membership> membership_;
  Timestamp expiry_;  ///< kept, since reading a certificate takes milliseconds
  std::string_view state_ = "alone";
  std::string cause_;
  bool closing_ = false;      ///< on a refusal, which stays the cause
  bool key_rotated_ = false;  ///< the authority has a later key than the one that we trust
  std::optional<wire::Link> link_;
  std::optional<wire::Link> renewal_;  ///< on `link_` the scheduler asks and we answer
  wire::Timer renewal_check_;
  wire::Timer rotation_delay_;
  wire::Timer renewal_end_;
};

}  // namespace blomers::agent
