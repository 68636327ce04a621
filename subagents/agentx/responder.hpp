// Answers the requests of an AgentX master: the three kinds of get, and the four phases of a SET.
#pragma once

#include <optional>
#include <vector>

#include "subagents/agentx/mib_view.hpp"

namespace blomers::snmp {

class Responder {
 public:
  explicit Responder(const ServedNode& node) : node_(node), view_(node) {}

  /// None for a request that takes no response.
  std::optional<AgentxMessage> respond(const AgentxMessage& request);

 private:
  using Settings = reports::PerResource<subagents::SubagentSettings>;

  /// snmpd sends each phase once for each registration that a SET touches. All the changes are gathered
  /// first and made by the first commit, so that they hold together or not at all.
  struct Transaction {
    std::uint32_t id = 0;
    std::vector<Varbind> changes;
    std::optional<Settings> before;  ///< once committed
  };

  std::vector<Varbind> get_bulk(const AgentxMessage& request);
  void test_set(const AgentxMessage& request, AgentxMessage& response);
  ErrorStatus commit_set();
  ErrorStatus undo_set();
  bool store(const Settings& settings);

  const ServedNode& node_;
  MibView view_;
  Transaction transaction_;
};

}  // namespace blomers::snmp
