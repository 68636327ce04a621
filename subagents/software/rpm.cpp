#include "subagents/software/rpm.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "subagents/software/parsers.hpp"

namespace blomers::subagents::kernel {
namespace {

constexpr Seconds rpm_patience{30};
constexpr std::size_t longest_listing = 16 << 20;

pid_t start_rpm(const std::filesystem::path& folder, const FileDescriptor& output) {
  // rpm expands macros, which can run commands, in the path, and more than once.
  const std::string database = absolute(folder);
  if (database.find('%') != std::string::npos) throw Error("rpm cannot take the % in the path " + database);
  std::array<std::string, 8> words{
      "rpm",           "--dbpath", database,        "--nodigest",
      "--nosignature", "-qa",      "--queryformat", std::string(rpm_query_format)};
  std::array<char*, words.size() + 1> arguments{};
  for (std::size_t at = 0; at < words.size(); ++at) arguments[at] = words[at].data();

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int failure = ::posix_spawnp(&child, "rpm", &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw Error("cannot run rpm to read " + folder.string() + ": " + errno_text(failure));
  return child;
}

/// False if the end did not come in time, or within the limit.
bool read_to_end(const FileDescriptor& input, std::string& text) {
  const Instant deadline = system_clock().monotonic() + rpm_patience;
  std::array<char, 4096> piece{};
  while (system_clock().monotonic() < deadline && text.size() < longest_listing) {
    pollfd readable{.fd = input.get(), .events = POLLIN};
    if (::poll(&readable, 1, 1000) <= 0) continue;
    const ssize_t count = ::read(input.get(), piece.data(), piece.size());
    if (count <= 0) return count == 0;
    text.append(piece.data(), count);
  }
  return false;
}

}  // namespace

std::string query_rpm(const std::filesystem::path& folder) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot run rpm");
  const FileDescriptor input(ends[0]);
  const pid_t child = start_rpm(folder, FileDescriptor(ends[1]));

  std::string listing;
  const bool complete = read_to_end(input, listing);
  if (!complete) ::kill(child, SIGKILL);
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (!complete || status != 0) {
    throw Error("rpm could not list the database in " + folder.string() + "; `rpm -qa` will say why");
  }
  return listing;
}

}  // namespace blomers::subagents::kernel
