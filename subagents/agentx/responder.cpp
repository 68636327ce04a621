#include "subagents/agentx/responder.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"

namespace blomers::snmp {
namespace {

constexpr std::size_t most_bulk_varbinds = 1000;

}  // namespace

std::optional<AgentxMessage> Responder::respond(const AgentxMessage& request) {
  using Kind = AgentxMessage::Kind;
  AgentxMessage response{Kind::response, request.session, request.transaction, request.packet};
  view_.refresh();
  switch (request.kind) {
    case Kind::get:
      for (const SearchRange& range : request.ranges)
        response.varbinds.push_back({range.start, view_.get(range.start)});
      break;
    case Kind::get_next:
      for (const SearchRange& range : request.ranges) response.varbinds.push_back(view_.next(range));
      break;
    case Kind::get_bulk:
      response.varbinds = get_bulk(request);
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

std::vector<Varbind> Responder::get_bulk(const AgentxMessage& request) {
  std::vector<SearchRange> ranges = request.ranges;
  const std::size_t non_repeater_count =
      std::min<std::size_t>(std::max(request.non_repeater_count, 0), ranges.size());
  std::vector<Varbind> found;
  for (std::size_t i = 0; i < non_repeater_count; ++i) found.push_back(view_.next(ranges[i]));
  bool more = true;
  for (int round = 0; round < request.repetitions && more && found.size() < most_bulk_varbinds; ++round) {
    more = false;
    for (std::size_t i = non_repeater_count; i < ranges.size(); ++i) {
      const Varbind& varbind = found.emplace_back(view_.next(ranges[i]));
      ranges[i].start = varbind.name;
      ranges[i].includes_start = false;
      more = more || varbind.value.exists();
    }
  }
  return found;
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
