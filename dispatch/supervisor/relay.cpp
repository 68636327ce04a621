#include "dispatch/supervisor/relay.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "core/stable_hash.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "dispatch/supervisor/messages.hpp"

namespace blomers::dispatch {
namespace {

/// All that a task inherits and that a request cannot set.
std::string inherited_settings() {
  std::string text = read_file("/proc/self/limits", mebibytes(1));
  const std::string status = read_file("/proc/self/status", mebibytes(1));
  for (const std::string_view line : split(status, "\n")) {
    for (const char* label : {"Umask:", "Uid:", "Gid:", "Groups:", "Cpus_allowed:", "NoNewPrivs:"}) {
      if (line.starts_with(label)) text += line;
    }
  }
  // A service has limits and a lifetime of its own. Logins and terminals, which are scopes, share theirs.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);)
    text += line.ends_with(".scope") ? line.substr(0, line.rfind('/')) : line;
  std::error_code ignored;
  for (const char* link : {"/proc/self/ns/mnt", "/proc/self/ns/pid", "/proc/self/ns/user"})
    text += std::filesystem::read_symlink(link, ignored);
  // A batch system ends all processes of a job with it.
  const char* batch_job = std::getenv("SLURM_JOB_ID");
  return text + std::to_string(::getpriority(PRIO_PROCESS, 0)) + (batch_job != nullptr ? batch_job : "");
}

/// In the abstract namespace, so that it needs no room on a disk and outlasts a deleted spool.
sockaddr_un address_for(const Spool& spool) {
  const std::string identity = fmt::format("{} {} {} {}", supervisor_flag, product_version(),
                                           spool.root().lexically_normal().string(), inherited_settings());
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("blomers-supervisor-{:016x}", stable_hash(identity))
      .copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return address;
}

FileDescriptor unix_socket() {
  FileDescriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) throw_errno("cannot make a socket");
  return socket;
}

/// One that is just leaving closes the connection, and one that is stopped says nothing.
bool is_greeted(const FileDescriptor& socket) {
  constexpr int patience_in_ms = 5000;
  pollfd readable{socket.get(), POLLIN};
  char first = 0;
  return ::poll(&readable, 1, patience_in_ms) == 1 && ::recv(socket.get(), &first, 1, MSG_PEEK) == 1;
}

/// False at the end of `from`, or if `to` is closed.
bool copy_block(int from, int to) {
  std::array<char, 1 << 16> block;
  const ssize_t count = ::read(from, block.data(), block.size());
  return count > 0 && write_all(to, {block.data(), static_cast<std::size_t>(count)});
}

}  // namespace

SupervisorSockets connect_to_supervisor(const Spool& spool) {
  const sockaddr_un address = address_for(spool);
  const auto* const generic = reinterpret_cast<const sockaddr*>(&address);
  SupervisorSockets sockets;
  // Two that start together race to bind, and the loser connects. Anyone may take an abstract address, but
  // that only costs us the sharing: supervisors of one spool follow each other's attempts.
  for (int round = 0; round < 3; ++round) {
    FileDescriptor socket = unix_socket();
    if (::connect(socket.get(), generic, sizeof address) == 0) {
      if (is_own_user(socket) && is_greeted(socket)) return {std::move(socket)};
    } else if (::bind(socket.get(), generic, sizeof address) == 0 && ::listen(socket.get(), SOMAXCONN) == 0) {
      sockets.listener = std::move(socket);
      break;
    }
    std::this_thread::sleep_for(Seconds{0.01});
  }
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_errno("cannot make a socket");
  sockets.client = FileDescriptor(ends[0]);
  sockets.server = FileDescriptor(ends[1]);
  return sockets;
}

void relay(const FileDescriptor& supervisor) {
  ::fcntl(supervisor.get(), F_SETFL, 0);  // both sides buffer what they send, so blocking cannot deadlock
  SetEnvironment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.entries.emplace_back(*entry);
  write_all(supervisor.get(), format_request(environment) + '\n');
  std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN}, {supervisor.get(), POLLIN}}};
  while (::poll(sources.data(), sources.size(), -1) > 0) {
    if (sources[0].revents != 0) {
      if (!copy_block(STDIN_FILENO, supervisor.get())) return;
    } else if (!copy_block(supervisor.get(), STDOUT_FILENO)) {
      return;
    }
  }
}

bool is_own_user(const FileDescriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
}

}  // namespace blomers::dispatch
