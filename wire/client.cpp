#include "wire/client.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"

namespace blomers::wire {

Client::Client(const Target& target, const Methods* notifications)
    : link_(loop_, target, client_options(notifications),
            {.down = [this](const std::string& cause) { failure_ = cause; }}) {
  connected();
}

Client::Client(std::string_view address, const Methods* notifications)
    : Client(Target{Endpoint::parse(address, scheduler_port)}, notifications) {}

Connection& Client::connected() {
  failure_.reset();
  loop_.run_until([this] { return link_.connection() != nullptr || failure_; });
  // Neither scheduler listens while one becomes the primary.
  if (link_.connection() == nullptr && link_.failover_time() > Seconds{0})
    run_until([this] { return is_connected(); }, std::min(link_.failover_time(), Seconds{5}));
  if (link_.connection() != nullptr) return *link_.connection();
  throw RpcError(Fault::unavailable,
                 fmt::format("cannot reach {}: {}", link_.target().endpoint.to_string(), *failure_));
}

Json Client::call(std::string_view method, const Json& params, Seconds timeout) {
  // A failover since the last call has closed the connection, which only the loop can notice.
  if (link_.failover_time() > Seconds{0}) run_until([] { return false; }, Seconds{0});
  std::optional<Instant> give_up;
  while (true) {
    try {
      return call_once(method, params, timeout);
    } catch (const RpcError& error) {
      if (error.fault() != Fault::unavailable || !link_.lacks_primary()) throw;
      const Instant now = system_clock().monotonic();
      give_up = give_up.value_or(now + link_.failover_time());
      if (now >= *give_up || !run_until([this] { return !link_.lacks_primary(); }, *give_up - now)) throw;
    }
  }
}

Json Client::call_once(std::string_view method, const Json& params, Seconds timeout) {
  bool answered = false;
  Json result;
  std::optional<RpcError> failure;
  const auto keep = [&](Json& answer, const std::optional<RpcError>& error) {
    answered = true;
    result = std::move(answer);
    failure = error;
  };
  connected().call(method, params, keep, timeout);
  loop_.run_until([&] { return answered; });
  if (failure && failure->fault() == Fault::invalid_params) throw InputError(failure->what());
  if (failure) throw RpcError(*failure);
  return result;
}

Json Client::call(std::string_view method) {
  return call(method, nullptr);
}

bool Client::wait_until(const std::function<bool()>& done, Seconds timeout) {
  run_until([&] { return link_.connection() == nullptr || done(); }, timeout);
  return done();
}

bool Client::run_until(const std::function<bool()>& done, Seconds timeout) {
  bool late = false;
  Timer timer(loop_, [&] { late = true; });
  timer.start(timeout);
  loop_.run_until([&] { return late || done(); });
  return done();
}

}  // namespace blomers::wire
