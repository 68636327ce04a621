// Answers the requests of an AgentX master for a node: the three kinds of get, and the four phases of a SET.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "subagents/agentx/mib_view.hpp"

namespace blomers::snmp {

class Responder final : public ServedMib {
 public:
  explicit Responder(ServedNode node) : node_(std::move(node)) {}
  Responder(const Responder&) = delete;
  Responder& operator=(const Responder&) = delete;

  std::vector<Registration> registrations() const override;
  std::optional<AgentxMessage> respond(const AgentxMessage& request) override;

 private:
  using Settings = reports::PerResource<subagents::SubagentSettings>;

  /// snmpd sends each phase once for each registration that a SET touches. All the changes are gathered
  /// first and made by the first commit, so that they hold together or not at all.
  struct Transaction {
    std::uint32_t id = 0;
    std::vector<Varbind> changes;
    std::optional<Settings> before;  ///< once committed
  };

  void test_set(const AgentxMessage& request, AgentxMessage& response);
  ErrorStatus commit_set();
  ErrorStatus undo_set();
  bool store(const Settings& settings);

  ServedNode node_;
  MibView view_{node_};
  Transaction transaction_;
};

}  // namespace blomers::snmp
