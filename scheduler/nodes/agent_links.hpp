// The connections to all agents, on one thread: dials or adopts them, subscribes, and times them out.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "scheduler/nodes/node_registry.hpp"
#include "wire/link.hpp"

namespace blomers::nodes {

/// An agent that serves no node.
struct AbsentAgent {
  std::string address;
  std::string cause;
  bool conflict = false;  ///< it claims another agent's node; otherwise it has never answered
};

/// What an enrolled agent says of itself when it dials.
struct Attachment {
  std::string part;      ///< tells apart the processes of one machine
  std::string instance;  ///< tells a process that dials again from its copy on a cloned machine
  bool copied = false;   ///< it has found that it is not on the machine that enrolled
};

class AgentLinks {
 public:
  AgentLinks(wire::EventLoop& loop, const Clock& clock, NodeRegistry& registry, Seconds stale_after);

  /// Applies to subscriptions from now on.
  void set_stale_after(Seconds span) { stale_after_ = span; }

  /// Keeps a link to the agent, by its address in the network map. Nothing happens if it has one.
  void dial(const wire::Target& target);
  /// Takes over the connection on which an enrolled agent made `call`, and answers that once the
  /// agent's nodes are in the registry, or with the reason why not.
  void adopt(const wire::Call& call, const Attachment& attachment);
  /// Hangs up, and takes the agent's nodes out of the registry.
  void drop(const std::string& address);

  /// Calls back with each connection on which an agent has come up.
  void on_agent_up(std::function<void(const std::string& address, wire::Connection&)> callback) {
    up_observers_.push_back(std::move(callback));
  }
  void on_agent_down(std::function<void(const std::string& address)> callback) {
    on_agent_down_ = std::move(callback);
  }
  /// Calls back with the params of each notification "event".
  void on_event(std::function<void(const std::string& address, const Json&)> callback) {
    on_event_ = std::move(callback);
  }
  /// Calls back when a dialled agent turns out to have enrolled, so that it need not be dialled again.
  void on_duplicate(std::function<void(const std::string& address)> callback) {
    on_duplicate_ = std::move(callback);
  }
  /// Serves a method that agents call.
  void add_method(std::string name,
                  std::function<void(const std::string& address, const wire::Call&)> handler);

  /// Asks the enrolled agents to fetch the authority's new key. Those that are away see it when they return.
  void announce_rotation();

  bool dials(const std::string& address) const;
  /// The addresses of the agents that have dialled in with this key.
  std::set<std::string> adopted_from(const std::string& key_fingerprint) const;
  /// Null unless the agent is up.
  std::shared_ptr<wire::Connection> connection(const std::string& address) const;
  std::vector<AbsentAgent> absent() const;

 private:
  struct Agent {
    std::string address;
    std::string owner;
    std::string instance;
    std::optional<wire::Link> link;  ///< unless it dials us
    std::weak_ptr<wire::Connection> connection;
    Instant last_heard;
    Seconds timeout{0};
  };
  struct Conflict {
    std::string cause;
    Instant noticed;
  };

  void check_for_clone(const wire::Call& call, wire::Connection& earlier);
  void refuse_clone(const wire::Call& call, const wire::Credentials& credentials,
                    const std::string& evidence);
  /// The call "pool.attach" of an enrolled agent; null for a dialled one.
  using Attaching = std::shared_ptr<const wire::Call>;
  void open(Agent& agent, wire::Connection& connection, const Attaching& attaching = nullptr);
  void subscribe(wire::Connection& connection, const Attaching& attaching, bool may_be_duplicate);
  void take_listing(Agent& agent, wire::Connection& connection, const Json& listing,
                    const Attaching& attaching);
  bool check_for_duplicate(const Agent& agent, const Json& listing, const Attaching& attaching);
  void ask_if_same_agent(const Agent& enrolled, const std::string& dialled, const Json& listing,
                         const Attaching& attaching);
  void ask_if_enrolled(const Agent& dialled, const LiveNode& node);
  void note_duplicate(const std::string& address, const std::string& key_fingerprint);
  void redial(const std::string& address);
  std::optional<wire::RpcError> update_nodes(Agent& agent, const Json& listing);
  Agent* sender_of(const wire::Call& call);
  void agent_down(const std::string& address, const std::string& cause);
  void note_conflict(const std::string& address, const std::string& cause);
  void check_timeouts();

  wire::EventLoop& loop_;
  const Clock& clock_;
  NodeRegistry& registry_;
  Seconds stale_after_;
  wire::Methods notifications_;
  std::vector<std::function<void(const std::string&, wire::Connection&)>> up_observers_;
  std::function<void(const std::string&)> on_agent_down_;
  std::function<void(const std::string&, const Json&)> on_event_;
  std::function<void(const std::string&)> on_duplicate_;
  std::shared_ptr<const wire::ConnectionOptions> options_;
  std::map<std::string, Agent> agents_;
  std::unordered_map<const wire::Connection*, Agent*> by_connection_;
  std::map<std::string, Conflict> conflicts_;
  /// The keys of dialled agents that have enrolled, by address. Their connections stay open and unused.
  std::map<std::string, std::string> duplicates_;
  Instant checked_ = clock_.monotonic();
  wire::Timer check_timer_;
};

}  // namespace blomers::nodes
