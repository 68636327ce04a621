#include "wire/snmp/netsnmp/pdu.hpp"

#include <algorithm>
#include <mutex>
#include <new>

namespace blomers::snmp {
namespace {

constexpr std::size_t longest_text = 1024;

Value value_of(const netsnmp_variable_list& variable) {
  Value value{Type{variable.type}};
  switch (value.type) {
    case Type::integer:
    case Type::counter32:
    case Type::gauge:
    case Type::ticks:
      value.number = static_cast<std::uint32_t>(*variable.val.integer);
      return value;
    case Type::counter64:
      value.number = std::uint64_t{variable.val.counter64->high} << 32 |
                     static_cast<std::uint32_t>(variable.val.counter64->low);
      return value;
    case Type::octets:
      value.text.assign(variable.val.string, variable.val.string + std::min(variable.val_len, longest_text));
      return value;
    case Type::oid:
      value.oid = oid_value(variable);
      return value;
    case Type::no_such_object:
    case Type::no_such_instance:
    case Type::end_of_view:
      return value;
    default:
      return {};
  }
}

}  // namespace

Oid oid_value(const netsnmp_variable_list& variable) {
  const std::size_t length = variable.val_len / sizeof(oid);
  return {variable.val.objid, variable.val.objid + length};
}

netsnmp_session default_session() {
  static std::once_flag started;
  std::call_once(started, [] {
    // Without a handler it writes to standard error. We word its failures ourselves.
    netsnmp_register_loghandler(NETSNMP_LOGHANDLER_NONE, LOG_DEBUG);
    netsnmp_ds_set_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_APPTYPE, "blomers");
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_DONT_LOAD_HOST_FILES, 1);
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_DONT_PERSIST_STATE, 1);
  });
  netsnmp_session session;
  snmp_sess_init(&session);
  return session;
}

std::unique_lock<std::mutex> lock_library() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

Pdu make_pdu(int command) {
  Pdu pdu(snmp_pdu_create(command));
  if (!pdu) throw std::bad_alloc();
  return pdu;
}

void add_varbind(netsnmp_pdu& pdu, const Oid& name, const Value& value) {
  const std::vector<oid> arcs(name.begin(), name.end());
  const auto add = [&](const void* bytes, std::size_t size) {
    snmp_pdu_add_variable(&pdu, arcs.data(), arcs.size(), static_cast<u_char>(value.type), bytes, size);
  };
  if (value.type == Type::counter64) {
    const counter64 halves{value.number >> 32, value.number & 0xffff'ffff};
    add(&halves, sizeof halves);
  } else if (value.is_number()) {
    const long number = value.type == Type::integer ? static_cast<std::int32_t>(value.number)
                                                    : static_cast<long>(value.number);
    add(&number, sizeof number);
  } else if (value.type == Type::oid) {
    const std::vector<oid> target(value.oid.begin(), value.oid.end());
    add(target.data(), target.size() * sizeof(oid));
  } else {
    add(value.text.data(), value.text.size());
  }
}

std::vector<Varbind> varbinds_of(const netsnmp_pdu& pdu) {
  std::vector<Varbind> varbinds;
  for (const netsnmp_variable_list* at = pdu.variables; at != nullptr; at = at->next_variable) {
    varbinds.push_back({Oid(at->name, at->name + at->name_length), value_of(*at)});
  }
  return varbinds;
}

}  // namespace blomers::snmp
