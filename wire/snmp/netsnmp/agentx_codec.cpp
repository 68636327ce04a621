#include "wire/snmp/netsnmp/agentx_codec.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"
#include "wire/snmp/netsnmp/pdu.hpp"

namespace blomers::snmp {
namespace {

constexpr long agentx_version = 193;  // as Net-SNMP numbers it
constexpr std::size_t agentx_header_size = 20;
constexpr int longest_agentx_message = 1 << 20;
constexpr int default_priority = 127;
constexpr u_long seconds_for_an_answer = 5;  // a SET waits for the disk

/// The release series whose ABI `AgentxFunctions` describes. To add one, compare the declarations in its
/// agent/mibgroup/agentx/protocol.h, and run the system-snmp tests against it.
constexpr std::string_view tested_series = "5.9";

/// The library exports these, but installs no header for them.
struct AgentxFunctions {
  int (*build)(netsnmp_session*, netsnmp_pdu*, u_char** buffer, std::size_t* capacity, std::size_t* size);
  int (*parse)(netsnmp_session*, netsnmp_pdu*, u_char* bytes, std::size_t size);
  int (*measure)(u_char* bytes, std::size_t size);
};

/// Loaded late, since the library brings Perl and Kerberos with it: 0.3 MB of private memory.
const AgentxFunctions& agentx_functions() {
  static const AgentxFunctions functions = [] {
    if (const std::string reason = agentx_unsupported_reason(); !reason.empty()) throw Error(reason);
    void* library = dlopen(BLOMERS_NETSNMP_AGENT, RTLD_LAZY);
    const auto find = [&]<class Function>(Function*& function, const char* name) {
      function = library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
      if (function == nullptr) throw Error(std::string("cannot load Net-SNMP's AgentX: ") + dlerror());
    };
    AgentxFunctions found{};
    find(found.build, "agentx_realloc_build");
    find(found.parse, "agentx_parse");
    find(found.measure, "agentx_check_packet");
    return found;
  }();
  return functions;
}

netsnmp_session agentx_session() {
  netsnmp_session session = default_session();
  session.version = agentx_version;
  return session;
}

std::vector<SearchRange> ranges_of(const netsnmp_pdu& pdu) {
  std::vector<SearchRange> ranges;
  for (const netsnmp_variable_list* at = pdu.variables; at != nullptr; at = at->next_variable) {
    Oid end = oid_value(*at);
    if (end == Oid{0, 0}) end.clear();  // how the library gives a null OID
    ranges.push_back(
        {Oid(at->name, at->name + at->name_length), at->type == ASN_PRIV_INCL_RANGE, std::move(end)});
  }
  return ranges;
}

}  // namespace

std::string agentx_unsupported_reason() {
  // From libnetsnmp, which is linked, and which is released together with the agent library.
  const std::string version = netsnmp_get_version();
  const std::string series(tested_series);
  if ((version + '.').starts_with(series + '.')) return "";
  return "Net-SNMP " + printable(version) + " is installed, but AgentX is tested only with " + series + ".x";
}

std::string encode_agentx(const AgentxMessage& message) {
  const std::unique_lock lock = lock_library();
  netsnmp_session session = agentx_session();
  const Pdu pdu = make_pdu(static_cast<int>(message.kind));
  pdu->version = agentx_version;
  pdu->sessid = message.session;
  pdu->transid = message.transaction;
  pdu->reqid = message.packet;
  pdu->errstat = static_cast<long>(message.status);
  pdu->errindex = message.error_index;
  pdu->priority = default_priority;
  pdu->time = message.kind == AgentxMessage::Kind::open ? seconds_for_an_answer : 0;
  for (const Varbind& varbind : message.varbinds) add_varbind(*pdu, varbind.name, varbind.value);

  u_char* buffer = nullptr;
  std::size_t capacity = 0;
  std::size_t size = 0;
  const int failed = agentx_functions().build(&session, pdu.get(), &buffer, &capacity, &size);
  const std::unique_ptr<u_char, void (*)(void*)> owner(buffer, std::free);
  if (failed != 0) throw Error("cannot encode an AgentX message");
  return {buffer, buffer + size};
}

std::optional<AgentxMessage> decode_agentx(std::string& stream) {
  using Kind = AgentxMessage::Kind;
  if (stream.size() < agentx_header_size) return std::nullopt;
  const std::unique_lock lock = lock_library();
  auto* bytes = reinterpret_cast<u_char*>(stream.data());
  const int size = agentx_functions().measure(bytes, stream.size());
  if (bytes[0] != 1 || size < int{agentx_header_size} || size > longest_agentx_message) {
    throw Error("what answers there does not speak AgentX");
  }
  if (size > std::ssize(stream)) return std::nullopt;

  netsnmp_session session = agentx_session();
  const Pdu pdu = make_pdu(0);
  if (agentx_functions().parse(&session, pdu.get(), bytes, size) != 0) {
    throw Error("it sent a malformed AgentX message");
  }
  stream.erase(0, size);
  AgentxMessage message{Kind{pdu->command}, static_cast<std::uint32_t>(pdu->sessid),
                        static_cast<std::uint32_t>(pdu->transid), static_cast<std::uint32_t>(pdu->reqid)};
  if (message.kind == Kind::get || message.kind == Kind::get_next || message.kind == Kind::get_bulk) {
    message.ranges = ranges_of(*pdu);
    message.non_repeater_count = static_cast<int>(pdu->non_repeaters);
    message.repetitions = static_cast<int>(pdu->max_repetitions);
  } else {
    message.varbinds = varbinds_of(*pdu);
    message.status = ErrorStatus{static_cast<int>(pdu->errstat)};
  }
  return message;
}

}  // namespace blomers::snmp
