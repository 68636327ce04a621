// The agents that keep a record of their nodes' tasks: what they report, and what they are asked.
#pragma once

#include <functional>
#include <map>

#include "scheduler/execution/attempts.hpp"

namespace blomers::service {

/// An attempt, as an agent knows it.
struct AttemptName {
  std::string user;
  std::string stem;
};

struct AgentReport {
  AttemptName attempt;
  Presence presence = Presence::unknown;
  std::optional<orders::TaskReport> report;
};

/// What an agent says of itself, and how to reach it.
struct NodeAgent {
  struct Revocation {
    AttemptName attempt;
    std::string epoch;
  };
  /// The epoch is the agent's new one; it is empty if there was no answer.
  using OnRevoked = std::function<void(const std::vector<std::string>& stems, const std::string& epoch)>;

  std::string socket;
  std::string epoch;
  std::function<void(const std::vector<Revocation>&, OnRevoked)> revoke;
  std::function<void(const AttemptName&)> stop;
};

/// Agents are known by their addresses in the network map.
class NodeAgents {
 public:
  /// `changed` is called when an answer has changed attempts.
  NodeAgents(const Clock& clock, const nodes::NodeRegistry& registry, Attempts& attempts,
             std::function<void()> changed);

  void attach(const std::string& address, NodeAgent agent);
  void detach(const std::string& address);
  /// Gives the attempts that the agent may forget, once all so far is on disk.
  std::vector<AttemptName> report(const std::string& address, const std::vector<AgentReport>& reports);

  /// For an order of this user on this node; nothing if no agent keeps a record there.
  std::optional<orders::AgentAddress> address_for(const std::string& node, const std::string& user) const;
  /// Since when such an agent has been attached.
  std::optional<Instant> attached_since(const std::string& node) const;

  /// Takes back those of these revocable attempts that their agents have not permitted.
  void revoke(const std::vector<AttemptId>& ids);
  /// For one that its agent sees running.
  void stop(Attempt& attempt);

 private:
  struct Attached : NodeAgent {
    Instant since;
    std::vector<AttemptName> closed;  ///< since its last report
  };

  std::string address_of(const std::string& node) const;
  void take_revocations(const std::vector<AttemptId>& asked, const std::vector<std::string>& stems);

  const Clock& clock_;
  const nodes::NodeRegistry& registry_;
  Attempts& attempts_;
  std::function<void()> changed_;
  std::map<std::string, Attached> agents_;
};

}  // namespace blomers::service
