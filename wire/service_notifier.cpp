#include "wire/service_notifier.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdlib>

#include "core/text.hpp"

namespace blomers::wire {
namespace {

void tell_systemd(std::string_view state) {
  const char* variable = std::getenv("NOTIFY_SOCKET");
  const std::string_view path = variable != nullptr ? variable : "";
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return;
  path.copy(address.sun_path, path.size());
  if (path[0] == '@') address.sun_path[0] = '\0';  // an abstract name
  const FileDescriptor socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ::sendto(socket.get(), state.data(), state.size(), MSG_NOSIGNAL,
           reinterpret_cast<const sockaddr*>(&address),
           static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size()));
}

}  // namespace

ServiceNotifier::ServiceNotifier(EventLoop& loop) : watchdog_(loop, [] { tell_systemd("WATCHDOG=1"); }) {
  tell_systemd("READY=1");
  const char* limit = std::getenv("WATCHDOG_USEC");
  if (const auto microseconds = parse_number<double>(limit != nullptr ? limit : ""))
    watchdog_.repeat(Seconds{*microseconds / 3e6});
}

ServiceNotifier::~ServiceNotifier() {
  tell_systemd("STOPPING=1");
}

}  // namespace blomers::wire
