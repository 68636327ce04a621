#include "wire/call.hpp"

#include <fmt/core.h>

#include <atomic>

#include "core/json.hpp"
#include "core/log.hpp"

namespace blomers::wire {

struct Call::State {
  std::string id;
  Json params;
  Caller caller;
  std::weak_ptr<Connection> connection;
  Respond respond;
  std::atomic<bool> answered = false;

  void answer(std::string response) {
    if (!answered.exchange(true)) respond(id.empty() ? std::string() : std::move(response));
  }

  ~State() {
    if (!answered)
      answer(error_response(id, Fault::unavailable, "the service dropped this request; try again"));
  }
};

Call::Call(std::string id, Json params, Caller caller, std::weak_ptr<Connection> connection, Respond respond)
    : state_(std::make_shared<State>()) {
  state_->id = std::move(id);
  state_->params = std::move(params);
  state_->caller = std::move(caller);
  state_->connection = std::move(connection);
  state_->respond = std::move(respond);
}

const Json& Call::params() const {
  return state_->params;
}

const Caller& Call::caller() const {
  return state_->caller;
}

std::shared_ptr<Connection> Call::connection() const {
  return state_->connection.lock();
}

bool Call::is_notification() const {
  return state_->id.empty();
}

Call Call::detached() const {
  return {state_->id, state_->params, state_->caller, std::weak_ptr<Connection>(),
          [state = state_](std::string response) { state->answer(std::move(response)); }};
}

void Call::reply(const Json& result) const {
  reply_text(dump_json(result));
}

void Call::reply_text(std::string_view result) const {
  // A result may take megabytes, so it is copied once, with room left for the end of the line.
  std::string response = fmt::format(R"({{"jsonrpc":"2.0","id":{},"result":)", state_->id);
  response.reserve(response.size() + result.size() + 2);
  response.append(result) += '}';
  state_->answer(std::move(response));
}

void Call::fail(Fault fault, std::string_view message) const {
  state_->answer(error_response(state_->id, fault, message));
}

void Call::attempt(const std::function<void()>& work) const {
  try {
    work();
  } catch (const RpcError& error) {
    fail(error.fault(), error.what());
  } catch (const InputError& error) {
    fail(Fault::invalid_params, error.what());
  } catch (const Json::exception& error) {
    fail(Fault::invalid_params, error.what());
  } catch (const std::exception& error) {
    log::error("a request failed: {}", error.what());
    fail(Fault::internal, error.what());
  }
}

std::string error_response(std::string_view id, Fault fault, std::string_view message) {
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},"error":{{"code":{},"message":{}}}}})", id,
                     static_cast<int>(fault), dump_json(message));
}

}  // namespace blomers::wire
