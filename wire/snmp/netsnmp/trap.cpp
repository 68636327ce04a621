#include "wire/snmp/netsnmp/trap.hpp"

#include <cmath>
#include <tuple>

#include "core/error.hpp"
#include "wire/snmp/netsnmp/usm_state.hpp"

namespace blomers::snmp {
namespace {

Pdu trap_pdu(const Trap& trap) {
  const Oid system_uptime{1, 3, 6, 1, 2, 1, 1, 3, 0};
  const Oid trap_type{1, 3, 6, 1, 6, 3, 1, 1, 4, 1, 0};
  Pdu pdu = make_pdu(SNMP_MSG_TRAP2);
  add_varbind(*pdu, system_uptime,
              {Type::ticks, static_cast<std::uint64_t>(trap.uptime.count() * 100) & 0xffff'ffff});
  add_varbind(*pdu, trap_type, {.type = Type::oid, .oid = trap.type});
  for (const Varbind& object : trap.objects) add_varbind(*pdu, object.name, object.value);
  return pdu;
}

/// The session frees the copy.
void set_engine_id(u_char*& field, std::size_t& length, const std::string& id) {
  SNMP_FREE(field);
  field = static_cast<u_char*>(netsnmp_memdup(id.data(), id.size()));
  length = id.size();
}

void set_engine_clock(const netsnmp_session& session, Timestamp now) {
  constexpr double seconds_a_boot = 1e9;
  set_enginetime(session.securityEngineID, static_cast<u_int>(session.securityEngineIDLen),
                 static_cast<u_int>(unix_seconds(now) / seconds_a_boot),
                 static_cast<u_int>(std::fmod(unix_seconds(now), seconds_a_boot)), TRUE);
}

}  // namespace

void send_trap(Login login, const TrapEngine& engine, const Trap& trap) {
  const std::unique_lock lock = lock_library();
  netsnmp_session settings = default_session();
  settings.peername = login.peer.data();
  if (login.version == Version::v3) {
    UsmState::prepare(settings);
    settings.version = SNMP_VERSION_3;
    settings.securityName = login.user.data();
    settings.securityNameLen = login.user.size();
  } else {
    settings.version = SNMP_VERSION_2c;
    settings.community = reinterpret_cast<u_char*>(login.community.data());
    settings.community_len = login.community.size();
  }
  const std::unique_ptr<void, int (*)(void*)> handle(snmp_sess_open(&settings), snmp_sess_close);
  if (!handle) throw_errno("cannot open a socket");

  netsnmp_session& session = *snmp_sess_session(handle.get());
  UsmState usm;
  if (login.version == Version::v3) {
    set_engine_id(session.securityEngineID, session.securityEngineIDLen, engine.id);
    set_engine_id(session.contextEngineID, session.contextEngineIDLen, engine.id);
    usm.log_in(session, login);
  }
  const UsmState::Scope scope(usm, session);
  if (login.version == Version::v3) set_engine_clock(session, engine.now);
  Pdu pdu = trap_pdu(trap);
  if (snmp_sess_send(handle.get(), pdu.get()) == 0) {
    if (session.s_snmp_errno == SNMPERR_BAD_SENDTO) throw_errno("cannot send");
    throw Error(std::string("cannot send: ") + snmp_api_errstring(session.s_snmp_errno));
  }
  std::ignore = pdu.release();  // the library has freed it
}

}  // namespace blomers::snmp
