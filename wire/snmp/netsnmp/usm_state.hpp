// One SNMPv3 session's keys and its device's clock. For this folder's source files only.
#pragma once

#include <optional>

#include "wire/snmp/netsnmp/login.hpp"
#include "wire/snmp/netsnmp/pdu.hpp"

namespace blomers::snmp {

/// Net-SNMP keeps users and clocks in global lists, by engine ID. Cloned machines share an engine ID and
/// would spoil each other's entries, so each session's are in those lists only while it is in the library.
class UsmState {
 public:
  /// Sets up `settings` for a session that never waits for discovery.
  static void prepare(netsnmp_session& settings);

  /// A request whose refusal tells the session its device's engine ID.
  static Pdu discovery_request();

  /// Derives the keys, once the engine ID is known. That takes milliseconds. Throws an Error.
  void log_in(netsnmp_session& session, const Login& login);
  bool logged_in() const { return user_ != nullptr; }

  /// Must be held over each call that sends or receives.
  class Scope {
   public:
    Scope(UsmState& state, const netsnmp_session& session);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    UsmState& state_;
    const netsnmp_session& session_;
  };

 private:
  struct FreeUser {
    void operator()(usmUser* user) const { usm_free_user(user); }
  };

  std::unique_ptr<usmUser, FreeUser> user_;
  std::optional<enginetime> clock_;
};

}  // namespace blomers::snmp
