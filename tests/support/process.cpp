#include "tests/support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/clock.hpp"
#include "core/error.hpp"

namespace blomers::test {
namespace {

FileDescriptor memory_file(std::string_view content = {}) {
  FileDescriptor file(::memfd_create("stream", MFD_CLOEXEC));
  if (!file || !write_all(file.get(), content)) throw_errno("cannot make a memory file");
  ::lseek(file.get(), 0, SEEK_SET);
  ::fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

std::string content_of(const FileDescriptor& file) {
  return read_file(fmt::format("/proc/self/fd/{}", file.get()), gibibytes(1));
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// Closed if the address is taken.
template <class Address>
FileDescriptor bound_socket(int family, int type, const Address& address) {
  FileDescriptor socket(::socket(family, type | SOCK_CLOEXEC, 0));
  if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return {};
  return socket;
}

}  // namespace

bool eventually(const std::function<bool()>& condition, Seconds limit) {
  const Instant deadline = system_clock().monotonic() + limit;
  for (Seconds pause{0.002}; !condition(); pause = std::min(pause * 1.5, Seconds{0.1})) {
    if (system_clock().monotonic() > deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

Process::Process(const std::vector<std::string>& arguments, const Launch& launch)
    : output_(memory_file()), errors_(memory_file()) {
  // Daemons such as snmpd live in sbin, which an ordinary user's PATH lacks.
  const char* path = std::getenv("PATH");
  std::vector<std::string> words{"env", fmt::format("PATH={}:/usr/sbin:/sbin", path ? path : "/usr/bin")};
  words.insert(words.end(), launch.environment.begin(), launch.environment.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  const std::vector<char*> argv = pointers_to(words);
  const FileDescriptor input = memory_file(launch.input);
  id_ = ::fork();
  if (id_ < 0) throw_errno("cannot start " + arguments.at(0));
  if (id_ > 0) return;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(input.get(), STDIN_FILENO);
  ::dup2(output_.get(), STDOUT_FILENO);
  ::dup2(errors_.get(), STDERR_FILENO);
  ::execv("/usr/bin/env", argv.data());
  ::_exit(127);
}

Process::~Process() {
  if (status_) return;
  ::kill(id_, SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

bool Process::running() {
  int raw = 0;
  if (!status_ && ::waitpid(id_, &raw, WNOHANG) == id_) {
    status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
  }
  return !status_;
}

void Process::signal(int number) const {
  if (!status_) ::kill(id_, number);
}

int Process::wait(Seconds limit) {
  if (!eventually([&] { return !running(); }, limit)) throw Error("a process did not end:\n" + errors());
  return *status_;
}

int Process::stop() {
  signal(SIGTERM);
  return wait();
}

std::string Process::output() const {
  return content_of(output_);
}

std::string Process::errors() const {
  return content_of(errors_);
}

std::string Process::await_log(std::string_view marker) {
  std::optional<std::string> rest;
  const auto logged_or_ended = [&] {
    const bool ended = !running();
    const std::string log = errors();
    const std::size_t at = log.find(marker);
    const std::size_t end = log.find('\n', at);
    if (end != std::string::npos) rest = log.substr(at + marker.size(), end - at - marker.size());
    return rest || ended;
  };
  if (!eventually(logged_or_ended) || !rest) {
    throw Error(fmt::format("\"{}\" was never logged:\n{}", marker, errors()));
  }
  return *rest;
}

Outcome run(const std::vector<std::string>& arguments, const Launch& launch) {
  Process process(arguments, launch);
  const int status = process.wait(patience * 3);
  return {status, process.output(), process.errors()};
}

int free_port(Transport transport) {
  // Below the range from which the kernel serves port 0 and outgoing connections, so neither can take it.
  constexpr int first = 10'000;
  constexpr int count = 10'000;
  static std::vector<FileDescriptor> reservations;
  for (int tried = 0; tried < count; ++tried) {
    const int port = first + (::getpid() + tried) % count;
    // An abstract socket's name is a lock among test processes, which ends with its holder.
    sockaddr_un name{.sun_family = AF_UNIX};
    fmt::format_to(&name.sun_path[1], "blomers-test-port-{}", port);
    FileDescriptor lock = bound_socket(AF_UNIX, SOCK_STREAM, name);
    const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
    if (!lock || !bound_socket(AF_INET, transport == Transport::tcp ? SOCK_STREAM : SOCK_DGRAM, address))
      continue;
    reservations.push_back(std::move(lock));
    return port;
  }
  throw Error("cannot find a free port");
}

}  // namespace blomers::test
