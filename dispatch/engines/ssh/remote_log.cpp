#include "dispatch/engines/ssh/remote_log.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "core/error.hpp"
#include "core/file.hpp"
#include "dispatch/engines/spawn.hpp"
#include "dispatch/supervisor/shell/script.hpp"

namespace blomers::dispatch {

std::int64_t copy_remote_log(const Route& route, const std::string& name, std::int64_t offset, int descriptor,
                             const std::function<void()>& before) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("cannot start ssh");
  const FileDescriptor ours(ends[0]);
  FileDescriptor theirs(ends[1]);
  write_all(ours.get(),
            fmt::format("exec tail -c +{} {}/{} 2>/dev/null\n", offset + 1, route.spool(), shell_word(name)));
  ::shutdown(ours.get(), SHUT_WR);
  const pid_t ssh = spawn({route.command_line("sh"), {theirs.get(), theirs.get(), STDERR_FILENO}});
  theirs = {};

  std::int64_t copied = 0;
  std::string block(1 << 16, '\0');
  for (ssize_t count = 0; (count = ::read(ours.get(), block.data(), block.size())) > 0; copied += count) {
    if (copied == 0) before();
    write_all(descriptor, std::string_view(block).substr(0, count));
  }
  ::waitpid(ssh, nullptr, 0);
  return copied;
}

}  // namespace blomers::dispatch
