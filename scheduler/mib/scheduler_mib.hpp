// Serves the scheduler's part of BLOMERS-MIB through snmpd, as an AgentX subagent on the scheduler's loop.
#pragma once

#include <optional>
#include <string>

#include "scheduler/alerts/alerting.hpp"
#include "scheduler/mib/site_tables.hpp"
#include "subagents/agentx/session.hpp"
#include "subagents/snmp/loop_adapter.hpp"

namespace blomers::service {

/// Throws an InputError if the setting `agentx` names no socket. Empty text is valid.
void check_agentx_setting(const std::string& socket);

/// Nothing in it can be written.
class SchedulerMib final : private snmp::ServedMib {
 public:
  SchedulerMib(wire::EventLoop& loop, const Clock& clock, const nodes::NodeRegistry& registry,
               const PersistentQueue& jobs, const Alerting& alerting)
      : loop_(loop), clock_(clock), registry_(registry), jobs_(jobs), alerting_(alerting) {}

  /// Joins the snmpd at this socket, and leaves any other. Empty text names none.
  void configure(const std::string& socket);

 private:
  std::vector<snmp::Registration> registrations() const override;
  std::optional<snmp::AgentxMessage> respond(const snmp::AgentxMessage& request) override;

  wire::EventLoop& loop_;
  const Clock& clock_;
  const nodes::NodeRegistry& registry_;
  const PersistentQueue& jobs_;
  const Alerting& alerting_;
  std::string socket_;
  std::optional<SiteTables> tables_;
  wire::Timer expiry_{loop_, [this] { tables_.reset(); }};
  std::optional<snmp::LoopAdapter<snmp::AgentxSession>> session_;
};

}  // namespace blomers::service
