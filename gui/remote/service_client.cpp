#include "gui/remote/service_client.hpp"

#include "core/json.hpp"
#include "gui/remote/parse.hpp"

namespace blomers::gui {

ServiceClient::ServiceClient(wire::EventLoop& loop, wire::Target target, const wire::Methods* notifications,
                             Events events)
    : events_(std::move(events)),
      token_(target.token),
      state_{.address = to_qt(target.endpoint.to_string())},
      heartbeat_(loop, [this] { send_heartbeat(); }),
      link_(loop, std::move(target), wire::client_options(notifications),
            {.opened =
                 [this](wire::Connection& connection) {
                   if (events_.opened) events_.opened(connection);
                   send_heartbeat();
                 },
             .down =
                 [this](const std::string& cause) {
                   heartbeat_.cancel();
                   change_to({state_.address, ConnectionState::Phase::down, to_qt(cause), state_.was_up});
                 }}) {}

void ServiceClient::call(std::string_view method, const Json& params, const OnResult& done) {
  if (!up() || link_.connection() == nullptr)
    return done(Json(), "there is no connection to " + state_.address);
  constexpr Seconds timeout{120};  // testing a device is slow; the heartbeat detects a service that hangs
  const auto on_reply = [done](Json& result, const std::optional<wire::RpcError>& error) {
    done(result, error ? to_qt(error->what()) : QString());
  };
  link_.connection()->call(method, params, on_reply, timeout);
}

// The heartbeat is `auth`, so it detects a changed role as well as a service that hangs.
void ServiceClient::send_heartbeat() {
  constexpr Seconds period{3};
  constexpr Seconds timeout{10};
  if (link_.connection() == nullptr) return;
  const auto on_reply = [this, period](Json& result, const std::optional<wire::RpcError>& error) {
    try {
      if (error) throw wire::RpcError(*error);
      const std::string role = required_member<std::string>(result, "role");
      const bool unprivileged = role == name_of(wire::Role::unprivileged);
      change_to({to_qt(link_.endpoint().to_string()), ConnectionState::Phase::up, "", true,
                 text_in(result, "user"), unprivileged ? wire::Role::unprivileged : wire::parse_role(role)});
      heartbeat_.start(period);
    } catch (const Error& fault) {
      if (link_.connection() != nullptr) link_.connection()->close(fault.what());
    }
  };
  link_.connection()->call("auth", token_.empty() ? Json() : Json{{"token", token_}}, on_reply, timeout);
}

void ServiceClient::change_to(ConnectionState state) {
  if (state == state_) return;
  state_ = std::move(state);
  events_.changed();
}

}  // namespace blomers::gui
