#include "gui/remote/service_client.hpp"

#include "core/json.hpp"
#include "gui/remote/parse.hpp"

namespace blomers::gui {

Peer::Peer(wire::EventLoop& loop, wire::Target target, const wire::Methods* notifications, Events events)
    : events_(std::move(events)),
      token_(target.token),
      state_{.address = to_qt(target.endpoint.to_string())},
      next_question_(loop, [this] { ask_who_we_are(); }),
      link_(loop, std::move(target), wire::client_options(notifications),
            {.opened =
                 [this](wire::Connection& connection) {
                   if (events_.opened) events_.opened(connection);
                   ask_who_we_are();
                 },
             .down =
                 [this](const std::string& cause) {
                   next_question_.cancel();
                   change_to({state_.address, PeerState::Phase::down, to_qt(cause), state_.was_up});
                 }}) {}

void Peer::call(std::string_view method, const Json& params, const OnResult& done) {
  if (!up() || link_.connection() == nullptr) {
    Json nothing;
    return done(nothing, "there is no connection to " + state_.address);
  }
  link_.connection()->call(method, params, [done](Json& result, const std::optional<wire::RpcError>& error) {
    done(result, error ? to_qt(error->what()) : QString());
  });
}

// Asked again and again: it notices a changed role, and a service that hangs with its socket open.
void Peer::ask_who_we_are() {
  constexpr Seconds period{3};
  constexpr Seconds longest_silence{10};
  if (link_.connection() == nullptr) return;
  const auto hear = [this, period](Json& result, const std::optional<wire::RpcError>& error) {
    try {
      if (error) throw wire::RpcError(*error);
      const std::string role = required_member<std::string>(result, "role");
      const bool stranger = role == name_of(wire::Role::unprivileged);
      change_to({state_.address, PeerState::Phase::up, "", true, text_in(result, "user"),
                 stranger ? wire::Role::unprivileged : wire::parse_role(role)});
      next_question_.start(period);
    } catch (const Error& fault) {
      if (link_.connection() != nullptr) link_.connection()->close(fault.what());
    }
  };
  link_.connection()->call("auth", token_.empty() ? Json() : Json{{"token", token_}}, hear, longest_silence);
}

void Peer::change_to(PeerState state) {
  if (state == state_) return;
  state_ = std::move(state);
  events_.changed();
}

}  // namespace blomers::gui
