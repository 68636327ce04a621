#include "wire/snmp/netsnmp/client.hpp"

#include <fcntl.h>

#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "core/error.hpp"
#include "wire/snmp/netsnmp/usm_state.hpp"

namespace blomers::snmp {
namespace {

constexpr std::size_t discovery_tag = SIZE_MAX;

/// Unlike `fd_set`, it holds descriptors past 1023.
struct DescriptorSet {
  DescriptorSet() {
    netsnmp_large_fd_set_init(&set, FD_SETSIZE);
    NETSNMP_LARGE_FD_ZERO(&set);
  }
  DescriptorSet(const DescriptorSet&) = delete;
  DescriptorSet& operator=(const DescriptorSet&) = delete;
  ~DescriptorSet() { netsnmp_large_fd_set_cleanup(&set); }

  netsnmp_large_fd_set set{};
};

Pdu pdu_of(const Request& request) {
  constexpr std::array commands{SNMP_MSG_GET, SNMP_MSG_GETNEXT, SNMP_MSG_GETBULK};
  Pdu pdu = make_pdu(commands[static_cast<std::size_t>(request.kind)]);
  if (request.kind == Request::Kind::get_bulk) {
    pdu->non_repeaters = 0;
    pdu->max_repetitions = request.repetitions;
  }
  for (const Oid& name : request.names) add_varbind(*pdu, name);
  return pdu;
}

Fault fault_of_report(int report) {
  switch (report) {
    case SNMPERR_UNKNOWN_USER_NAME:
      return Fault::unknown_user;
    case SNMPERR_UNSUPPORTED_SEC_LEVEL:
      return Fault::wrong_level;
    case SNMPERR_AUTHENTICATION_FAILURE:
      return Fault::wrong_digest;
    case SNMPERR_DECRYPTION_ERR:
      return Fault::wrong_privacy;
    case SNMPERR_UNKNOWN_ENG_ID:
      return Fault::lost_engine;
    default:
      return Fault::refused;
  }
}

/// None if the library will try again.
std::optional<Response> response_of(int operation, netsnmp_pdu* pdu) {
  if (operation == NETSNMP_CALLBACK_OP_TIMED_OUT) return Response{Fault::no_answer};
  if (operation == NETSNMP_CALLBACK_OP_SEND_FAILED) return Response{Fault::unsent};
  const bool received =
      operation == NETSNMP_CALLBACK_OP_RECEIVED_MESSAGE || operation == NETSNMP_CALLBACK_OP_SEC_ERROR;
  if (!received || pdu == nullptr) return std::nullopt;
  if (pdu->command == SNMP_MSG_REPORT) {
    const int report = snmpv3_get_report_type(pdu);
    if (report == SNMPERR_NOT_IN_TIME_WINDOW) return std::nullopt;
    return Response{fault_of_report(report)};
  }
  if (pdu->command != SNMP_MSG_RESPONSE || operation == NETSNMP_CALLBACK_OP_SEC_ERROR) return std::nullopt;
  return Response{Fault::none, ErrorStatus{static_cast<int>(pdu->errstat)},
                  static_cast<std::size_t>(pdu->errindex), varbinds_of(*pdu)};
}

class NetSnmpClient final : public Client {
 public:
  explicit NetSnmpClient(Login login) : login_(std::move(login)) {
    constexpr std::array versions{SNMP_VERSION_1, SNMP_VERSION_2c, SNMP_VERSION_3};
    netsnmp_session settings = default_session();
    settings.version = versions[static_cast<std::size_t>(login_.version)];
    settings.peername = login_.peer.data();
    settings.timeout = static_cast<long>(login_.timeout.count() * 1e6);
    settings.retries = login_.retries;
    settings.callback = on_library_event;
    settings.callback_magic = this;
    if (login_.version == Version::v3) {
      UsmState::prepare(settings);
      settings.securityName = login_.user.data();
      settings.securityNameLen = login_.user.size();
      settings.contextName = login_.context.data();
      settings.contextNameLen = login_.context.size();
    } else {
      settings.community = reinterpret_cast<u_char*>(login_.community.data());
      settings.community_len = login_.community.size();
    }
    handle_.reset(snmp_sess_open(&settings));
    if (!handle_) throw_errno("cannot open a socket");
    library_session().flags |= settings.flags & SNMP_FLAGS_DONT_PROBE;  // opening clears it
    fcntl(descriptor(), F_SETFL, O_NONBLOCK);
    fcntl(descriptor(), F_SETFD, FD_CLOEXEC);
  }

  void send(std::size_t tag, const Request& request) override {
    if (login_.version != Version::v3 || usm_.logged_in()) return transmit(tag, pdu_of(request));
    if (held_.empty()) transmit(discovery_tag, UsmState::discovery_request());
    held_.emplace_back(tag, request);
  }

  int descriptor() const override { return snmp_sess_transport(handle_.get())->sock; }
  bool discovered() const override { return library_session().securityEngineIDLen > 0; }

  std::optional<Seconds> time_until_due() const override {
    if (!outcomes_.empty()) return Seconds{0};
    if (pending_calls_.empty()) return std::nullopt;
    return library_timeout().value_or(Seconds{0});
  }

  std::vector<Outcome> collect(bool readable) override {
    {
      const UsmState::Scope scope(usm_, library_session());
      if (readable) {
        DescriptorSet ready;
        NETSNMP_LARGE_FD_SET(descriptor(), &ready.set);
        snmp_sess_read2(handle_.get(), &ready.set);
      }
      snmp_sess_timeout(handle_.get());
    }
    if (!pending_calls_.empty() && !library_timeout()) {  // the library dropped them with no callback
      for (const auto& [id, tag] : std::exchange(pending_calls_, {}))
        outcomes_.push_back({tag, {Fault::no_answer}});
    }
    if (!outcomes_.empty() && outcomes_.front().tag == discovery_tag) end_discovery();
    return std::exchange(outcomes_, {});
  }

 private:
  struct Close {
    void operator()(void* handle) const { snmp_sess_close(handle); }
  };

  static int on_library_event(int operation, netsnmp_session* /*session*/, int id, netsnmp_pdu* pdu,
                              void* self) {
    auto& session = *static_cast<NetSnmpClient*>(self);
    auto awaited = session.pending_calls_.find(id);
    // A report on a request that could not be decrypted cannot quote its ID, so it counts for all.
    const bool for_all =
        awaited == session.pending_calls_.end() && pdu != nullptr && pdu->command == SNMP_MSG_REPORT;
    if (const std::optional<Response> response = response_of(operation, pdu)) {
      if (for_all) {
        for (const auto& [other, tag] : std::exchange(session.pending_calls_, {}))
          session.outcomes_.push_back({tag, *response});
      } else if (awaited != session.pending_calls_.end()) {
        session.outcomes_.push_back({awaited->second, *response});
        session.pending_calls_.erase(awaited);
      }
    }
    return 1;
  }

  netsnmp_session& library_session() const { return *snmp_sess_session(handle_.get()); }

  std::optional<Seconds> library_timeout() const {
    DescriptorSet unused;
    int descriptors = 0;
    int forever = 1;
    timeval left{};
    snmp_sess_select_info2_flags(handle_.get(), &descriptors, &unused.set, &left, &forever,
                                 NETSNMP_SELECT_NOALARMS);
    if (forever != 0) return std::nullopt;
    return std::chrono::seconds{left.tv_sec} + std::chrono::microseconds{left.tv_usec};
  }

  void transmit(std::size_t tag, Pdu pdu) {
    const UsmState::Scope scope(usm_, library_session());
    if (const int id = snmp_sess_send(handle_.get(), pdu.get())) {
      pending_calls_[id] = tag;
      std::ignore = pdu.release();  // the library has it now
    } else {
      outcomes_.push_back({tag, {Fault::unsent}});
    }
  }

  void end_discovery() {
    const Fault fault = std::exchange(outcomes_, {}).front().response.fault;
    if (discovered()) usm_.log_in(library_session(), login_);
    for (const auto& [tag, request] : std::exchange(held_, {})) {
      if (discovered()) {
        transmit(tag, pdu_of(request));
      } else {
        outcomes_.push_back({tag, {fault == Fault::unsent ? fault : Fault::no_answer}});
      }
    }
  }

  Login login_;
  UsmState usm_;
  std::vector<std::pair<std::size_t, Request>> held_;  ///< until discovery ends
  std::map<int, std::size_t> pending_calls_;           ///< tags by request ID
  std::vector<Outcome> outcomes_;
  std::unique_ptr<void, Close> handle_;  ///< last, since closing it calls back
};

}  // namespace

std::unique_ptr<Client> open_client(Login login) {
  return std::make_unique<NetSnmpClient>(std::move(login));
}

}  // namespace blomers::snmp
