#include "subagents/agentx/responder.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "subagents/smi/conventions.hpp"

namespace blomers::snmp {

std::vector<Registration> Responder::registrations() const {
  std::vector<Registration> all;
  all.reserve(node_.resources.size());
  for (const reports::Resource resource : node_.resources)
    all.push_back({std::string(name_of(resource)), subtree_of(resource), subagent_cells(resource)});
  return all;
}

std::optional<AgentxMessage> Responder::respond(const AgentxMessage& request) {
  using Kind = AgentxMessage::Kind;
  AgentxMessage response{Kind::response, request.session, request.transaction, request.packet};
  view_.refresh();
  switch (request.kind) {
    case Kind::get:
    case Kind::get_next:
    case Kind::get_bulk:
      response.varbinds = answer_get(view_, request);
      break;
    case Kind::test_set:
      test_set(request, response);
      break;
    case Kind::commit_set:
      response.status = commit_set();
      break;
    case Kind::undo_set:
      response.status = undo_set();
      break;
    case Kind::cleanup_set:
      transaction_ = {};
      return std::nullopt;
    default:
      response.status = ErrorStatus::general;
  }
  return response;
}

void Responder::test_set(const AgentxMessage& request, AgentxMessage& response) {
  if (transaction_.id != request.transaction) transaction_ = {request.transaction};
  Settings trial = node_.control.subagent_settings();
  for (std::size_t i = 0; i < request.varbinds.size(); ++i) {
    response.status = write_setting(request.varbinds[i], node_.resources, trial);
    if (response.status != ErrorStatus::none) {
      response.error_index = static_cast<int>(i + 1);
      return;
    }
    transaction_.changes.push_back(request.varbinds[i]);
  }
}

ErrorStatus Responder::commit_set() {
  if (transaction_.changes.empty()) return ErrorStatus::none;
  const Settings before = node_.control.subagent_settings();
  Settings after = before;
  for (const Varbind& change : std::exchange(transaction_.changes, {}))
    write_setting(change, node_.resources, after);
  if (!store(after)) return ErrorStatus::commit_failed;
  transaction_.before = before;
  return ErrorStatus::none;
}

ErrorStatus Responder::undo_set() {
  const std::optional<Settings> before = std::exchange(transaction_.before, std::nullopt);
  return !before || store(*before) ? ErrorStatus::none : ErrorStatus::undo_failed;
}

bool Responder::store(const Settings& settings) {
  try {
    node_.control.change(settings);
    return true;
  } catch (const Error& error) {
    log::warning("an SNMP SET was refused: {}", error.what());
    return false;
  }
}

}  // namespace blomers::snmp
