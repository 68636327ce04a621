#include "cli/client/detached_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <tuple>

#include "core/file.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"

namespace blomers::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::days logs_kept_for{30};
constexpr int result_descriptor = 3;

fs::path new_log_path() {
  const fs::path folder = default_state_folder("detached");
  std::error_code ignored;
  if (fs::create_directories(folder, ignored)) fs::permissions(folder, fs::perms::owner_all, ignored);
  for (const fs::directory_entry& old : fs::directory_iterator(folder, ignored)) {
    const fs::file_time_type written = old.last_write_time(ignored);
    if (!ignored && fs::file_time_type::clock::now() - written > logs_kept_for) fs::remove(old, ignored);
  }
  return folder / (random_token(6) + ".log");
}

/// Lets go of the terminal and of every inherited descriptor, or a pipe's reader would wait for the jobs.
/// Gives the new descriptor of `result`. Both arguments are consumed.
FileDescriptor leave_terminal(int log, int result) {
  ::setsid();
  // Moved out of the way first, in case the caller had closed a standard descriptor.
  log = ::fcntl(log, F_DUPFD, result_descriptor + 1);
  result = ::fcntl(result, F_DUPFD, result_descriptor + 1);
  const int null = ::open("/dev/null", O_RDWR);
  if (::dup2(null, STDIN_FILENO) < 0 || ::dup2(null, STDOUT_FILENO) < 0 || ::dup2(log, STDERR_FILENO) < 0 ||
      ::dup3(result, result_descriptor, O_CLOEXEC) < 0)
    throw_errno("cannot detach");
  ::closefrom(result_descriptor + 1);
  return FileDescriptor(result_descriptor);
}

std::string read_to_end(int descriptor) {
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t count = 0; (count = ::read(descriptor, block.data(), block.size())) != 0;) {
    if (count < 0 && errno != EINTR) throw_errno("cannot hear from the detached process");
    if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
  }
  return text;
}

ExitStatus status_of(pid_t child) {
  int status = 0;
  if (::waitpid(child, &status, 0) != child || !WIFEXITED(status))
    throw Error("the detached process was killed; \"blomers jobs\" shows whether it had submitted the jobs");
  return static_cast<ExitStatus>(WEXITSTATUS(status));
}

}  // namespace

ExitStatus run_detached(const std::function<ExitStatus(const Detach&)>& work,
                        const std::function<ExitStatus(const Json&)>& report) {
  const fs::path log_path = new_log_path();
  FileDescriptor log(::open(log_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600));
  if (!log)
    throw Error(fmt::format("cannot write {}: {}; set XDG_STATE_HOME to a folder of yours", log_path.string(),
                            errno_text(errno)));
  // A socket, since writing to it raises no SIGPIPE if the parent has been interrupted.
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("cannot detach");
  FileDescriptor from_child(ends[0]);
  FileDescriptor to_parent(ends[1]);
  std::ignore = std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child < 0) throw_errno("cannot detach");
  if (child == 0) {
    from_child = {};
    FileDescriptor result = leave_terminal(log.release(), to_parent.release());
    return work([&result](const Json& json) {
      const std::string text = dump_json(json);
      std::ignore = ::send(result.get(), text.data(), text.size(), MSG_NOSIGNAL);
      result = {};
    });
  }

  to_parent = {};
  const std::string text = read_to_end(from_child.get());
  // An error is written to the log just before the child exits.
  const ExitStatus status = text.empty() ? status_of(child) : ExitStatus::done;
  write_all(STDERR_FILENO, read_file(log_path, gibibytes(1)));
  if (text.empty()) {
    fs::remove(log_path);
    return status;
  }
  Json result = parse_json(text);
  result.update({{"pid", child}, {"log", log_path}});
  return report(result);
}

}  // namespace blomers::cli
