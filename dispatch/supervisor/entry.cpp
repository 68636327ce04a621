#include "dispatch/supervisor/entry.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "core/text.hpp"
#include "dispatch/supervisor/batch.hpp"
#include "dispatch/supervisor/relay.hpp"
#include "dispatch/supervisor/supervisor.hpp"

namespace blomers::dispatch {
namespace {

/// As ps and top show it.
constexpr const char* process_name = "task-supervisor";

void detach_from_dispatcher() {
  ::setsid();
  const FileDescriptor null(::open("/dev/null", O_RDWR));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(null.get(), stream);
  if (::chdir("/") != 0) throw_errno("cannot enter /");
  for (const int number : {SIGHUP, SIGINT}) std::signal(number, SIG_IGN);
  ::clearenv();  // each connection brings its own
  ::prctl(PR_SET_NAME, process_name);
}

void join_supervisor(const Spool& spool) {
  SupervisorSockets sockets = connect_to_supervisor(spool);
  const pid_t child = sockets.server ? ::fork() : 1;
  if (child < 0) throw_errno("cannot start a supervisor");
  if (child > 0) {
    sockets.server = {};
    sockets.listener = {};
    ::prctl(PR_SET_NAME, "task-relay");
    return relay(sockets.client);
  }
  sockets.client = {};
  detach_from_dispatcher();
  wire::EventLoop loop;
  Supervisor supervisor(loop, spool, std::move(sockets.listener), std::move(sockets.server));
  loop.run_until([&] { return supervisor.idle(); });
}

void run_batch(const Spool& spool) {
  const Request request = parse_request(trim(read_file("-", mebibytes(64))));
  const auto* const start = std::get_if<Start>(&request);
  if (start == nullptr) throw InputError("a batch job needs an attempt to start");
  ::prctl(PR_SET_NAME, process_name);
  run_batch_attempt(spool, *start);
}

}  // namespace

int supervisor_main(std::span<char*> arguments) {
  try {
    const std::string_view mode = arguments.size() == 2 ? arguments[0] : "";
    if (mode != "check" && mode != "relay" && mode != "batch")
      throw InputError("give check, relay or batch, and a spool");
    std::signal(SIGPIPE, SIG_IGN);
    const Spool spool(arguments[1]);
    if (mode == "relay") join_supervisor(spool);
    if (mode == "batch") run_batch(spool);
    return static_cast<int>(ExitStatus::done);
  } catch (const std::exception& failure) {
    write_all(STDERR_FILENO, fmt::format("blomers: {}\n", failure.what()));
    return static_cast<int>(ExitStatus::failed);
  }
}

}  // namespace blomers::dispatch
