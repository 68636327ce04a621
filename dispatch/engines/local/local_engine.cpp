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
  Supervisor& supervisor = idle_supervisor();
  supervisor.stem = order.stem();
  supervisor.listener = std::move(listener);
  supervisor.process->send(dump_json(message) + '\n');
}

void LocalEngine::stop(const Order& order) {
  const auto supervisor = std::ranges::find(supervisors_, order.stem(), &Supervisor::stem);
  if (supervisor != supervisors_.end()) supervisor->process->send(std::string(stop_line) + '\n');
  // Our supervisor may only be following one that an earlier dispatcher left.
  if (order.repeated) spool_.ask_to_stop(order);
}

LocalEngine::Supervisor& LocalEngine::idle_supervisor() {
  const auto idle = std::ranges::find_if(supervisors_, [](const Supervisor& supervisor) {
    return supervisor.stem.empty() && supervisor.process;
  });
  if (idle != supervisors_.end()) return *idle;
  const auto supervisor = supervisors_.emplace(supervisors_.end());
  const auto line = [supervisor](std::string_view text) {
    if (const auto status = orders::parse_status_line(text)) on_status(*supervisor, *status);
  };
  const auto exited = [this, supervisor](int /*status*/, const std::string& /*errors*/) {
    const Listener listener = std::move(supervisor->listener);
    supervisors_.erase(supervisor);
    if (listener) listener({.outcome = Outcome::unknown, .message = "its supervisor was killed"});
  };
  supervisor->process.emplace(loop_,
                              Spawn{.arguments = {std::string(supervisor_name)}, .program = "/proc/self/exe"},
                              Child::Events{line, exited});
  return *supervisor;
}

void LocalEngine::on_status(Supervisor& supervisor, const Status& status) {
  if (!supervisor.listener) return;
  if (!status.ended()) return supervisor.listener(status);
  supervisor.stem.clear();
  std::exchange(supervisor.listener, nullptr)(status);
}

}  // namespace blomers::dispatch
