#include "dispatch/supervisor/tasks/yielding.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/ioprio.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "core/file.hpp"

namespace blomers::dispatch {
namespace {

constexpr int lowest_priority = 19;

bool set_process_file(pid_t id, std::string_view name, int value) {
  const FileDescriptor file(::open(fmt::format("/proc/{}/{}", id, name).c_str(), O_WRONLY | O_CLOEXEC));
  return file && write_all(file.get(), std::to_string(value));
}

}  // namespace

void begin_yielding() {
  constexpr int first_victim = 1000;
  constexpr int most_tries = 50;
  ::setsid();
  for (int tries = 0; !lower_session_priority(::getpid()) && tries < most_tries; ++tries)
    std::this_thread::sleep_for(Seconds{0.04});
  set_process_file(::getpid(), "oom_score_adj", first_victim);
  ::syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, IOPRIO_CLASS_IDLE << IOPRIO_CLASS_SHIFT);
  // The idle class ignores niceness, but /proc/stat tells our time from the owner's by it.
  ::setpriority(PRIO_PROCESS, 0, lowest_priority);
  const sched_param none{};
  ::sched_setscheduler(0, SCHED_IDLE, &none);
}

bool lower_session_priority(pid_t member) {
  return set_process_file(member, "autogroup", lowest_priority) || errno != EAGAIN;
}

}  // namespace blomers::dispatch
