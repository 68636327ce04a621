#include "dispatch/engines/local/local_engine.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "dispatch/supervisor/dispatcher_pipe.hpp"
#include "dispatch/supervisor/supervisor.hpp"
#include "protocol/orders/json.hpp"

namespace blomers::dispatch {

void LocalEngine::start(const Order& order, Listener listener) {
  Json message = orders::order_to_json(order);
  message["stem"] = spool_.prepare(order);
  if (order.stop) spool_.ask_to_stop(order);
  Keeper& keeper = idle_keeper();
  keeper.stem = order.stem();
  keeper.listener = std::move(listener);
  keeper.process->send(dump_json(message) + '\n');
}

void LocalEngine::stop(const Order& order) {
  const auto keeper = std::ranges::find(keepers_, order.stem(), &Keeper::stem);
  if (keeper != keepers_.end()) keeper->process->send(std::string(stop_line) + '\n');
  // Our keeper may only be following one that an earlier dispatcher left.
  if (order.repeated) spool_.ask_to_stop(order);
}

LocalEngine::Keeper& LocalEngine::idle_keeper() {
  const auto idle = std::ranges::find_if(
      keepers_, [](const Keeper& keeper) { return keeper.stem.empty() && keeper.process; });
  if (idle != keepers_.end()) return *idle;
  const auto keeper = keepers_.emplace(keepers_.end());
  const auto line = [keeper](std::string_view text) {
    if (const auto status = orders::parse_status_line(text)) hear(*keeper, *status);
  };
  const auto exited = [this, keeper](int /*status*/, const std::string& /*errors*/) {
    const Listener listener = std::move(keeper->listener);
    keepers_.erase(keeper);
    if (listener) listener({.outcome = Outcome::unknown, .message = "its keeper was killed"});
  };
  keeper->process.emplace(loop_,
                          Spawn{.arguments = {std::string(supervisor_name)}, .program = "/proc/self/exe"},
                          Child::Events{line, exited});
  return *keeper;
}

void LocalEngine::hear(Keeper& keeper, const Status& status) {
  if (!keeper.listener) return;
  if (!status.ended()) return keeper.listener(status);
  keeper.stem.clear();
  std::exchange(keeper.listener, nullptr)(status);
}

}  // namespace blomers::dispatch
