#include "scheduler/nodes/methods/agent_relay.hpp"

#include <algorithm>

#include "core/json.hpp"

namespace blomers::service {
namespace {

void merge_lists(Json& merged, Json& part) {
  for (Json& entry : part) {
    const Json& name = member(entry, "name");
    const auto existing = std::ranges::find_if(merged, [&](const Json& other) {
      return name.is_null() ? other == entry : member(other, "name") == name;
    });
    if (existing == merged.end()) {
      merged.push_back(std::move(entry));
    } else if (entry.size() > existing->size()) {
      *existing = std::move(entry);
    }
  }
}

}  // namespace

void merge_answer(Json& merged, Json part) {
  if (merged.is_null() || member(merged, "status") == "absent") {
    merged = std::move(part);
  } else if (merged.is_array() && part.is_array()) {
    merge_lists(merged, part);
  } else if (merged.is_object() && part.is_object() && member(part, "status") != "absent") {
    for (const auto& entry : part.items()) merge_answer(merged[entry.key()], std::move(entry.value()));
  }
}

void relay(const wire::Call& call, const std::vector<std::shared_ptr<wire::Connection>>& agents,
           const std::string& method, const Json& params) {
  struct Answers {
    std::size_t missing = 0;
    Json merged;
    std::optional<wire::RpcError> failure;
  };
  const auto answers = std::make_shared<Answers>(Answers{agents.size()});
  const bool all_must_succeed = method == "settings.set";
  for (const auto& agent : agents) {
    agent->call(method, params, [=](Json& result, const std::optional<wire::RpcError>& error) {
      if (error) answers->failure = error;
      if (!error) merge_answer(answers->merged, std::move(result));
      if (--answers->missing > 0) return;
      const std::optional<wire::RpcError>& failure = answers->failure;
      if (failure && (all_must_succeed || answers->merged.is_null()))
        return call.fail(failure->fault(), failure->what());
      call.reply(answers->merged);
    });
  }
}

}  // namespace blomers::service
