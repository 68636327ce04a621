#include "scheduler/mib/scheduler_mib.hpp"

#include <utility>

#include "core/log.hpp"

namespace blomers::service {
namespace {

/// A walk asks for each value by itself, and they should not each cost a copy of the tables.
constexpr Seconds table_lifetime{2};

}  // namespace

void check_agentx_setting(const std::string& socket) {
  try {
    if (!socket.empty()) snmp::parse_master_address(socket);
  } catch (const InputError& error) {
    throw InputError(std::string("agentx: ") + error.what());
  }
}

void SchedulerMib::configure(const std::string& socket) {
  if (std::exchange(socket_, socket) == socket) return;
  session_.reset();
  if (socket.empty()) return;
  if (const std::string reason = snmp::agentx_unsupported_reason(); !reason.empty())
    return log::error("the MIB is not served: {}", reason);
  session_.emplace(loop_, clock_, socket, "blomers-scheduler", static_cast<snmp::ServedMib&>(*this));
}

std::vector<snmp::Registration> SchedulerMib::registrations() const {
  return {{"scheduler", SiteTables::root()}};
}

std::optional<snmp::AgentxMessage> SchedulerMib::respond(const snmp::AgentxMessage& request) {
  using Kind = snmp::AgentxMessage::Kind;
  if (request.kind == Kind::cleanup_set) return std::nullopt;
  snmp::AgentxMessage response{Kind::response, request.session, request.transaction, request.packet};
  if (request.kind != Kind::get && request.kind != Kind::get_next && request.kind != Kind::get_bulk) {
    response.status = snmp::ErrorStatus::not_writable;
    response.error_index = 1;
    return response;
  }
  if (!tables_) {
    tables_.emplace(registry_, jobs_, alerting_.firing(), clock_.utc());
    expiry_.start(table_lifetime);
  }
  response.varbinds = snmp::answer_get(*tables_, request);
  return response;
}

}  // namespace blomers::service
