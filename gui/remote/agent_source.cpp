// The pool as its agents report it, with no scheduler.
#include <list>
#include <map>

#include "core/json.hpp"
#include "core/software/version.hpp"
#include "core/text.hpp"
#include "gui/remote/parse.hpp"
#include "gui/remote/source.hpp"

namespace blomers::gui {
namespace {

/// One agent's latest reports, kept fresh by a subscription.
class Subscription {
 public:
  Subscription(wire::EventLoop& loop, const wire::Target& target, std::function<void()> changed)
      : client_(loop, target, &notifications_,
                {[this](wire::Connection& connection) { subscribe(connection); }, std::move(changed)}) {
    notifications_.add("report", wire::Role::reader, "*",
                       [this](const wire::Call& call) { store_report(call.params()); });
    notifications_.add("nodes", wire::Role::reader, "*",
                       [this](const wire::Call& call) { store_nodes(call.params()); });
  }

  ServiceClient& client() { return client_; }
  const std::map<std::string, Json>& snapshots() const { return snapshots_; }

 private:
  void subscribe(wire::Connection& connection) {
    connection.call("subscribe", Json(),
                    [this, &connection](Json& result, const std::optional<wire::RpcError>& error) {
                      try {
                        if (error) throw wire::RpcError(*error);
                        store_nodes(result);
                      } catch (const Error& fault) {
                        connection.close(std::string("it does not answer as an agent does: ") + fault.what());
                      }
                    });
  }

  void store_nodes(const Json& list) {
    std::map<std::string, Json> served;
    for (const Json& node : list_in(list, "nodes")) {
      const auto id = required_member<std::string>(node, "id");
      served[id] = {{"id", id},
                    {"node", member(node, "name")},
                    {"site", member(node, "site")},
                    {"resources", member(snapshots_[id], "resources")}};
    }
    snapshots_ = std::move(served);
  }

  void store_report(const Json& params) {
    Json& snapshot = snapshots_[required_member<std::string>(params, "id")];
    for (const char* key : {"id", "node", "site"}) snapshot[key] = member(params, key);
    snapshot["resources"][required_member<std::string>(params, "resource")] = member(params, "report");
  }

  wire::Methods notifications_;
  std::map<std::string, Json> snapshots_;
  ServiceClient client_;
};

/// Joins the answers of processes that each serve some resources of one node.
void merge_answers(Json& whole, const Json& part) {
  if (whole.is_array() && part.is_array()) {
    for (const Json& item : part) {
      if (std::find(whole.begin(), whole.end(), item) == whole.end()) whole.push_back(item);
    }
  } else if (whole.is_object() && part.is_object()) {
    for (const auto& entry : part.items()) {
      if (entry.key() == "resources" || entry.key() == "reports" || entry.value().is_array()) {
        merge_answers(whole[entry.key()], entry.value());
      } else if (member(member(whole, entry.key()), "status") != "ok") {
        whole[entry.key()] = entry.value();
      }
    }
  } else if (whole.is_null()) {
    whole = part;
  }
}

/// Throws an InputError if `wanted` has a bad range.
bool has_software(const Json& snapshot, std::string_view wanted) {
  const SoftwareFilter filter = SoftwareFilter::parse(wanted);
  const Json& packages = list_in(member(member(snapshot, "resources"), "software"), "items");
  return std::any_of(packages.begin(), packages.end(), [&](const Json& package) {
    if (!equals_ignoring_case(required_member<std::string>(package, "name"), filter.name)) return false;
    const auto rules = parse_version_rules(text_in(package, "origin").toStdString());
    return filter.versions.admits(text_in(package, "version").toStdString(),
                                  rules.value_or(VersionRules::generic));
  });
}

class AgentSource final : public Source {
 public:
  AgentSource(wire::EventLoop& loop, const std::vector<wire::Target>& targets, const OnChange& on_change) {
    for (const wire::Target& target : targets) {
      agents_.emplace_back(loop, target, [this, on_change] {
        std::vector<ConnectionState> states;
        for (Subscription& agent : agents_) states.push_back(agent.client().state());
        on_change(std::move(states));
      });
    }
  }

  void list_nodes(const std::string& software, const Callback<std::vector<Node>>& reply) override {
    Result<std::vector<Node>> answer;
    try {
      answer.value = nodes_with(software);
    } catch (const std::exception& fault) {
      answer.error = to_qt(fault.what());
    }
    reply(std::move(answer));
  }

  void call_node(const std::string& id, const std::string& method, Json params,
                 const OnResult& done) override {
    std::vector<ServiceClient*> clients;
    for (Subscription& agent : agents_) {
      if (agent.client().up() && agent.snapshots().contains(id)) clients.push_back(&agent.client());
    }
    if (clients.empty()) return done(Json(), "there is no connection to its agent");
    // Settings belong to an agent, not to a node.
    if (method.starts_with("settings.")) return clients.front()->call(method, params, done);
    params["node"] = id;
    const auto awaited = std::make_shared<std::size_t>(clients.size());
    const auto whole = std::make_shared<Json>();
    for (ServiceClient* client : clients) {
      client->call(method, params, [awaited, whole, done](const Json& part, const QString& error) {
        merge_answers(*whole, part);
        if (--*awaited == 0) done(*whole, whole->is_null() ? error : QString());
      });
    }
  }

  void call_scheduler(const std::string& /*method*/, const Json& /*params*/, const OnResult& done) override {
    done(Json(), "agents plan no work; connect to a scheduler");
  }

 private:
  std::vector<Node> nodes_with(const std::string& software) {
    std::vector<Node> nodes;
    std::map<std::string, Json> merged;
    std::map<std::string, QString> down_causes;
    for (Subscription& agent : agents_) {
      const ConnectionState& state = agent.client().state();
      if (!state.was_up && state.phase == ConnectionState::Phase::down && software.empty())
        nodes.push_back(
            {.id = state.address, .name = state.address, .status = "unreachable", .error = state.cause});
      for (const auto& [id, snapshot] : agent.snapshots()) {
        merge_answers(merged[id], snapshot);
        if (!agent.client().up()) down_causes[id] = state.cause;
      }
    }
    for (const auto& [id, snapshot] : merged) {
      if (!software.empty() && !has_software(snapshot, software)) continue;
      nodes.push_back(read_snapshot_node(snapshot));
      if (down_causes.contains(id)) nodes.back().mark_down(down_causes[id]);
    }
    return nodes;
  }

  std::list<Subscription> agents_;
};

}  // namespace

std::unique_ptr<Source> make_agent_source(wire::EventLoop& loop, const std::vector<wire::Target>& targets,
                                          const Source::OnChange& on_change) {
  return std::make_unique<AgentSource>(loop, targets, on_change);
}

}  // namespace blomers::gui
