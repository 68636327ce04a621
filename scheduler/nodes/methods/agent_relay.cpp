#include "scheduler/nodes/methods/agent_relay.hpp"

#include <algorithm>
#include <utility>

#include "core/json.hpp"

namespace blomers::service {
namespace {

/// The processes of one node share a history, and each lacks what the others have not written yet.
std::pair<std::size_t, std::size_t> extent(const Json& entry) {
  return {entry.size(), member(entry, "points").size()};
}

void merge_lists(Json& merged, Json& part) {
  for (Json& entry : part) {
    const Json& name = member(entry, "name");
    const auto existing = std::ranges::find_if(merged, [&](const Json& other) {
      return name.is_null() ? other == entry : member(other, "name") == name;
    });
    if (existing == merged.end()) {
      merged.push_back(std::move(entry));
    } else if (extent(entry) > extent(*existing)) {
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

wire::OnAnswer gather_answers(std::size_t count, std::function<void(const Answers&, const Json&)> done) {
  struct Progress {
    std::size_t awaited = 0;
    Answers answers;
    Json merged;
  };
  return [progress = std::make_shared<Progress>(Progress{count}), done = std::move(done)](
             Json& result, const std::optional<wire::RpcError>& error) {
    Answers& answers = progress->answers;
    if (!error) {
      ++answers.successes;
      merge_answer(progress->merged, std::move(result));
    } else if (error->fault() == wire::Fault::unavailable) {
      ++answers.unanswered;
      if (!answers.failure) answers.failure = error;
    } else {
      answers.failure = error;
    }
    --progress->awaited;
    if (progress->awaited == 0) done(answers, progress->merged);
  };
}

}  // namespace blomers::service
