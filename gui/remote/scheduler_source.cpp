// The pool as its scheduler sees it.
#include "core/json.hpp"
#include "gui/remote/parse.hpp"
#include "gui/remote/source.hpp"

namespace blomers::gui {
namespace {

class SchedulerSource final : public Source {
 public:
  SchedulerSource(wire::EventLoop& loop, const wire::Target& target, const OnChange& on_change)
      : client_(loop, target, nullptr, {.changed = [this, on_change] { on_change({client_.state()}); }}) {}

  void list_nodes(const std::string& software, const Callback<std::vector<Node>>& reply) override {
    client_.call("nodes.list", software.empty() ? Json() : Json{{"software", software}},
                 read_then(read_nodes, reply));
  }

  void call_node(const std::string& id, const std::string& method, Json params,
                 const OnResult& done) override {
    if (params.is_null()) params = Json::object();
    client_.call("nodes.call", {{"node", id}, {"method", method}, {"params", std::move(params)}}, done);
  }

  void call_scheduler(const std::string& method, const Json& params, const OnResult& done) override {
    client_.call(method, params, done);
  }

 private:
  ServiceClient client_;
};

}  // namespace

std::unique_ptr<Source> make_scheduler_source(wire::EventLoop& loop, const wire::Target& target,
                                              const Source::OnChange& on_change) {
  return std::make_unique<SchedulerSource>(loop, target, on_change);
}

}  // namespace blomers::gui
