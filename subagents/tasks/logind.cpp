#include "subagents/tasks/logind.hpp"

#include <systemd/sd-bus.h>

#include <cstdlib>

namespace blomers::agent {
namespace {

constexpr const char* logind_service = "org.freedesktop.login1";
constexpr const char* session_interface = "org.freedesktop.login1.Session";
constexpr std::chrono::microseconds longest_bus_wait{500'000};

bool session_flag(sd_bus* bus, const char* session, const char* name) {
  int value = 0;
  sd_bus_get_property_trivial(bus, logind_service, session, session_interface, name, nullptr, 'b', &value);
  return value != 0;
}

std::string session_text(sd_bus* bus, const char* session, const char* name) {
  char* value = nullptr;
  sd_bus_get_property_string(bus, logind_service, session, session_interface, name, nullptr, &value);
  const std::unique_ptr<char, void (*)(void*)> owned(value, std::free);
  return value != nullptr ? value : "";
}

}  // namespace

std::optional<std::vector<SeatSession>> Logind::sessions() {
  const Instant now = system_clock().monotonic();
  if (now < next_try_) return std::nullopt;
  std::optional<std::vector<SeatSession>> found;
  if (bus_ || connect()) found = list_sessions();
  if (found) return found;
  bus_.reset();
  // Only a wait is worth avoiding.
  if (system_clock().monotonic() - now >= longest_bus_wait) next_try_ = now + Seconds{10};
  return found;
}

bool Logind::connect() {
  sd_bus* bus = nullptr;
  if (sd_bus_new(&bus) < 0) return false;
  bus_.reset(bus, sd_bus_close_unref);
  if (sd_bus_set_address(bus, ("unix:path=" + socket_).c_str()) < 0 || sd_bus_set_bus_client(bus, 1) < 0 ||
      sd_bus_set_method_call_timeout(bus, longest_bus_wait.count()) < 0 || sd_bus_start(bus) < 0)
    return false;
  // A call would wait for the greeting for much longer than for its answer.
  while (sd_bus_is_ready(bus) == 0) {
    const int progress = sd_bus_process(bus, nullptr);
    if (progress < 0 || (progress == 0 && sd_bus_wait(bus, longest_bus_wait.count()) <= 0)) return false;
  }
  return true;
}

std::optional<std::vector<SeatSession>> Logind::list_sessions() {
  sd_bus* const bus = bus_.get();
  while (sd_bus_process(bus, nullptr) > 0) {  // discards what others have sent us
  }
  sd_bus_message* reply = nullptr;
  if (sd_bus_call_method(bus, logind_service, "/org/freedesktop/login1", "org.freedesktop.login1.Manager",
                         "ListSessions", nullptr, &reply, "") < 0)
    return std::nullopt;
  const std::shared_ptr<sd_bus_message> owned(reply, sd_bus_message_unref);
  if (sd_bus_message_enter_container(reply, 'a', "(susso)") < 0) return std::nullopt;
  std::vector<SeatSession> sessions;
  const char* user = nullptr;
  const char* seat = nullptr;
  const char* session = nullptr;
  while (sd_bus_message_read(reply, "(susso)", nullptr, nullptr, &user, &seat, &session) > 0) {
    // The login screen has a session too, of the class "greeter".
    if (*seat == '\0' || !session_flag(bus, session, "Active") ||
        !session_text(bus, session, "Class").starts_with("user"))
      continue;
    sessions.push_back({user, session_text(bus, session, "Type") != "tty",
                        session_flag(bus, session, "IdleHint") || session_flag(bus, session, "LockedHint")});
  }
  return sessions;
}

}  // namespace blomers::agent
