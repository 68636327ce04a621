// The pool as its scheduler sees it.
#include "core/json.hpp"
#include "gui/remote/parse.hpp"
#include "gui/remote/source.hpp"

namespace blomers::gui {
namespace {

class SchedulerSource final : public Source {
 public:
  SchedulerSource(wire::EventLoop& loop, const wire::Target& target, const OnChange& on_change)
      : peer_(loop, target, nullptr, {.changed = [this, on_change] { on_change({peer_.state()}); }}) {}

  void list_nodes(const std::string& software, const Reply<std::vector<Node>>& reply) override {
    peer_.call("nodes.list", software.empty() ? Json() : Json{{"software", software}},
               read_then(read_nodes, reply));
  }

  void ask_node(const std::string& id, const std::string& method, Json params,
                const OnResult& done) override {
    if (params.is_null()) params = Json::object();
    peer_.call("nodes.call", {{"node", id}, {"method", method}, {"params", std::move(params)}}, done);
  }

  void ask_scheduler(const std::string& method, const Json& params, const OnResult& done) override {
    peer_.call(method, params, done);
  }

 private:
  Peer peer_;
};

}  // namespace

std::unique_ptr<Source> through_scheduler(wire::EventLoop& loop, const wire::Target& target,
                                          const Source::OnChange& on_change) {
  return std::make_unique<SchedulerSource>(loop, target, on_change);
}

}  // namespace blomers::gui
