#include "wire/snmp/netsnmp/usm_state.hpp"

#include <cstring>
#include <mutex>

#include "core/error.hpp"

namespace blomers::snmp {
namespace {

void start_usm() {
  // The library insists on an engine ID of our own, though a manager never sends it.
  constexpr std::string_view id{"\x80\x00\x1f\x88\x04 blomers", 13};
  set_exact_engineID(reinterpret_cast<const u_char*>(id.data()), id.size());
  init_usm();
  // Seeds the salts for privacy, and adds the nameless user of discovery.
  snmp_call_callbacks(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_POST_PREMIB_READ_CONFIG, nullptr);
}

void set_protocol(oid*& protocol, std::size_t& length, oid* (*find)(int, std::size_t*), int number) {
  const oid* arcs = find(number, &length);
  if (arcs == nullptr) throw Error("this Net-SNMP was built without the protocol that is asked for");
  protocol = snmp_duplicate_objid(arcs, length);  // the session frees it
}

template <std::size_t Size>
std::size_t derive_key(const netsnmp_session& session, const std::string& password, u_char (&key)[Size]) {
  std::size_t length = Size;
  if (generate_Ku(session.securityAuthProto, static_cast<u_int>(session.securityAuthProtoLen),
                  reinterpret_cast<const u_char*>(password.data()), password.size(), key, &length) != 0) {
    throw Error("cannot derive a key from the password");
  }
  return length;
}

Enginetime library_clock(const netsnmp_session& session) {
  if (session.securityEngineIDLen == 0) return nullptr;
  return search_enginetime_list(session.securityEngineID, static_cast<u_int>(session.securityEngineIDLen));
}

}  // namespace

void UsmState::prepare(netsnmp_session& settings) {
  static std::once_flag started;
  std::call_once(started, start_usm);
  settings.securityModel = SNMP_SEC_MODEL_USM;
  settings.securityLevel = SNMP_SEC_LEVEL_NOAUTH;
  settings.flags |= SNMP_FLAGS_DONT_PROBE;
}

Pdu UsmState::discovery_request() {
  Pdu pdu = make_pdu(SNMP_MSG_GET);
  pdu->version = SNMP_VERSION_3;
  pdu->securityModel = SNMP_SEC_MODEL_USM;
  pdu->securityLevel = SNMP_SEC_LEVEL_NOAUTH;
  pdu->securityName = strdup("");
  return pdu;
}

void UsmState::log_in(netsnmp_session& session, const Login& login) {
  SNMP_FREE(session.securityAuthProto);
  SNMP_FREE(session.securityPrivProto);
  const bool authenticated = !login.auth_password.empty();
  const bool encrypted = !login.privacy_password.empty();
  set_protocol(session.securityAuthProto, session.securityAuthProtoLen, sc_get_auth_oid,
               authenticated ? parse_auth_protocol(login.auth_protocol) : NETSNMP_USMAUTH_NOAUTH);
  set_protocol(session.securityPrivProto, session.securityPrivProtoLen, sc_get_priv_oid,
               encrypted ? parse_privacy_protocol(login.privacy_protocol) : USM_CREATE_USER_PRIV_NONE);
  if (authenticated) {
    session.securityLevel = SNMP_SEC_LEVEL_AUTHNOPRIV;
    session.securityAuthKeyLen = derive_key(session, login.auth_password, session.securityAuthKey);
  }
  if (encrypted) {
    session.securityLevel = SNMP_SEC_LEVEL_AUTHPRIV;
    session.securityPrivKeyLen = derive_key(session, login.privacy_password, session.securityPrivKey);
  }
  usm_create_user_from_session(&session);
  usmUser* user = usm_get_user(session.securityEngineID, session.securityEngineIDLen, session.securityName);
  if (user == nullptr) throw Error("cannot derive the keys for the device's engine ID");
  usm_remove_user(user);
  user->next = user->prev = nullptr;
  user_.reset(user);
}

UsmState::Scope::Scope(UsmState& state, const netsnmp_session& session) : state_(state), session_(session) {
  if (state.user_) usm_add_user(state.user_.get());
  if (!state.clock_) return;
  set_enginetime(session.securityEngineID, static_cast<u_int>(session.securityEngineIDLen),
                 state.clock_->engineBoot, state.clock_->engineTime, state.clock_->authenticatedFlag);
  if (Enginetime clock = library_clock(session)) {
    clock->lastReceivedEngineTime = state.clock_->lastReceivedEngineTime;
  }
}

UsmState::Scope::~Scope() {
  if (const enginetime* clock = library_clock(session_)) state_.clock_ = *clock;
  free_etimelist();
  if (usmUser* user = state_.user_.get()) {
    usm_remove_user(user);
    user->next = user->prev = nullptr;
  }
}

}  // namespace blomers::snmp
