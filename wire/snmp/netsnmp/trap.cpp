#include "wire/snmp/netsnmp/trap.hpp"

#include <tuple>

#include "core/error.hpp"
#include "wire/snmp/netsnmp/pdu.hpp"

namespace blomers::snmp {

void send_trap(std::string peer, std::string community, const Trap& trap) {
  const Oid system_uptime{1, 3, 6, 1, 2, 1, 1, 3, 0};
  const Oid trap_type{1, 3, 6, 1, 6, 3, 1, 1, 4, 1, 0};
  netsnmp_session settings = default_session();
  settings.version = SNMP_VERSION_2c;
  settings.peername = peer.data();
  settings.community = reinterpret_cast<u_char*>(community.data());
  settings.community_len = community.size();
  const std::unique_ptr<void, int (*)(void*)> session(snmp_sess_open(&settings), snmp_sess_close);
  if (!session) throw_errno("cannot open a socket");

  Pdu pdu = make_pdu(SNMP_MSG_TRAP2);
  add_varbind(*pdu, system_uptime,
              {Type::ticks, static_cast<std::uint64_t>(trap.uptime.count() * 100) & 0xffff'ffff});
  add_varbind(*pdu, trap_type, {.type = Type::oid, .oid = trap.type});
  for (const Varbind& object : trap.objects) add_varbind(*pdu, object.name, object.value);
  if (snmp_sess_send(session.get(), pdu.get()) == 0) throw_errno("cannot send");
  std::ignore = pdu.release();  // the library has freed it
}

}  // namespace blomers::snmp
