#include "subagents/agentx/notification.hpp"

#include "subagents/smi/conventions.hpp"

namespace blomers::snmp {

std::vector<Varbind> notification_of(const reports::Event& event) {
  const Oid trap_oid{1, 3, 6, 1, 6, 3, 1, 1, 4, 1, 0};
  const std::uint32_t number = static_cast<std::uint32_t>(event.kind) + 1;
  std::vector<Varbind> varbinds{{trap_oid, {.type = Type::oid, .oid = blomers_oid({0, number})}}};
  const auto add = [&](std::uint32_t object, const Value& value) {
    varbinds.push_back({blomers_oid({3, object, 0}), value.exists() ? value : Value{Type::octets}});
  };
  add(1, as_text(event.node));
  add(2, as_integer(static_cast<int>(number_of(event.resource))));
  add(3, as_text(event.item));
  add(4, as_date(event.time));
  if (event.kind == reports::EventKind::exceeded || event.kind == reports::EventKind::recovered) {
    add(5, as_share(event.value));
    add(6, as_share(event.threshold));
  }
  return varbinds;
}

}  // namespace blomers::snmp
