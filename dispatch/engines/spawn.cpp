#include "dispatch/engines/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>

#include "core/error.hpp"

namespace blomers::dispatch {

std::vector<const char*> environment_of(const Spawn& what) {
  std::map<std::string_view, const char*> by_name;
  const auto set = [&](std::string_view entry) { by_name[entry.substr(0, entry.find('='))] = entry.data(); };
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) set(*entry);
  for (const std::string& entry : what.environment) set(entry);
  std::vector<const char*> entries;
  entries.reserve(by_name.size() + 1);
  for (const auto& [name, entry] : by_name) entries.push_back(entry);
  return entries;
}

pid_t spawn(const Spawn& what) {
  std::vector<char*> arguments(what.arguments.size() + 1);
  for (std::size_t at = 0; at < what.arguments.size(); ++at)
    arguments[at] = const_cast<char*>(what.arguments[at].c_str());
  std::vector<const char*> environment = environment_of(what);
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    if (what.streams[stream] < 0) {
      ::posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    } else {
      ::posix_spawn_file_actions_adddup2(&actions, what.streams[stream], stream);
    }
  }
  ::posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  if (!what.directory.empty()) ::posix_spawn_file_actions_addchdir_np(&actions, what.directory.c_str());

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t id = 0;
  const std::string& program = what.program.empty() ? what.arguments.at(0) : what.program;
  const int failure = ::posix_spawnp(&id, program.c_str(), &actions, &attributes, arguments.data(),
                                     const_cast<char**>(environment.data()));
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Error("cannot start " + what.arguments.at(0) +
                (what.directory.empty() ? "" : " in " + what.directory) + ": " + errno_text(failure));
  }
  return id;
}

int exit_status(int raw) {
  return WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
}

}  // namespace blomers::dispatch
