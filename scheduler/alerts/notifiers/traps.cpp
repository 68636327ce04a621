#include "scheduler/alerts/notifiers/traps.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "subagents/smi/conventions.hpp"
#include "wire/snmp/netsnmp/trap.hpp"

namespace blomers::service {
namespace {

/// By default it is of RFC 3411's format for text, under Net-SNMP's enterprise number, as our MIB is.
std::string engine_id_of(const alerts::TrapSettings& settings) {
  constexpr std::string_view prefix{"\x80\x00\x1f\x88\x04", 5};
  constexpr std::size_t longest = 32;
  if (!settings.engine_id.empty()) return settings.engine_id;
  return (std::string(prefix) + "blomers " + host_name()).substr(0, longest);
}

/// blomersAlertFiring, blomersAlertResolved or blomersAlertClosed.
snmp::Trap trap_of(const alerts::Alert& alert, Seconds uptime) {
  const bool is_closed = !alert.close_reason.empty();
  const std::uint32_t ending = is_closed ? 7 : 6;
  snmp::Trap trap{snmp::blomers_oid({0, alert.ended ? ending : 5U}), uptime};
  const auto add = [&](const snmp::Value& value) {
    const auto object = static_cast<std::uint32_t>(trap.objects.size() + 1);
    trap.objects.push_back(
        {snmp::blomers_oid({5, object, 0}), value.exists() ? value : snmp::Value{snmp::Type::octets}});
  };
  add(snmp::as_gauge(static_cast<double>(alert.id)));
  add(snmp::as_text(alert.rule));
  add(snmp::as_integer(static_cast<int>(alert.severity) + 1));
  add(snmp::as_text(alert.subject.name));
  add(snmp::as_text(alert.message));
  add(snmp::as_date(alert.since));
  if (is_closed) add(snmp::as_text(alert.close_reason));
  return trap;
}

}  // namespace

std::optional<DeliveryFailure> trap_once(const alerts::TrapSettings& settings, const wire::Endpoint& sink,
                                         const alerts::Alert& alert, Seconds uptime) {
  try {
    const wire::SocketAddress address = wire::resolve(sink).at(0);
    const char* const transport = address.storage.ss_family == AF_INET6 ? "udp6:" : "udp:";
    snmp::send_trap({.peer = transport + address.endpoint().to_string(),
                     .version = settings.user.empty() ? snmp::Version::v2c : snmp::Version::v3,
                     .community = settings.community,
                     .user = settings.user,
                     .auth_protocol = settings.auth_protocol,
                     .auth_password = settings.auth_password,
                     .privacy_protocol = settings.privacy_protocol,
                     .privacy_password = settings.privacy_password},
                    {engine_id_of(settings), system_clock().utc()}, trap_of(alert, uptime));
    return std::nullopt;
  } catch (const Error& error) {
    return DeliveryFailure{error.what()};
  }
}

std::string describe_sink(const alerts::TrapSettings& settings, const wire::Endpoint& sink) {
  if (settings.user.empty()) return sink.to_string();
  std::string digits;
  for (const char byte : engine_id_of(settings))
    digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return fmt::format("{} (user {}, engine ID 0x{})", sink.to_string(), printable(settings.user), digits);
}

}  // namespace blomers::service
