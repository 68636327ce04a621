// The source of the pool's data: a scheduler, or its agents directly. It lives on the network thread.
#pragma once

#include <memory>

#include "gui/model/tables/node.hpp"
#include "gui/remote/results.hpp"
#include "gui/remote/service_client.hpp"

namespace blomers::gui {

class Source {
 public:
  using OnChange = std::function<void(std::vector<ConnectionState>)>;

  virtual ~Source() = default;

  /// With `software`, such as "blender >=3.4", only the nodes that have it.
  virtual void list_nodes(const std::string& software, const Callback<std::vector<Node>>& reply) = 0;
  /// Calls one of an agent's methods for the node `id`.
  virtual void call_node(const std::string& id, const std::string& method, Json params,
                         const OnResult& done) = 0;
  virtual void call_scheduler(const std::string& method, const Json& params, const OnResult& done) = 0;
};

std::unique_ptr<Source> make_scheduler_source(wire::EventLoop& loop, const wire::Target& target,
                                              const Source::OnChange& on_change);
std::unique_ptr<Source> make_agent_source(wire::EventLoop& loop, const std::vector<wire::Target>& targets,
                                          const Source::OnChange& on_change);

/// Passes a result through `read` to `reply`. What `read` throws becomes the answer's error.
template <class Value, class Read>
OnResult read_then(Read read, Callback<Value> reply) {
  return [read = std::move(read), reply = std::move(reply)](const Json& result, const QString& error) {
    Result<Value> answer{.error = error};
    try {
      if (error.isEmpty()) answer.value = read(result);
    } catch (const std::exception& fault) {
      answer.error = "the answer cannot be read: " + to_qt(fault.what());
    }
    reply(std::move(answer));
  };
}

}  // namespace blomers::gui
