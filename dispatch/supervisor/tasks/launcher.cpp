#include "dispatch/supervisor/tasks/launcher.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dispatch/supervisor/tasks/yielding.hpp"

namespace blomers::dispatch {
namespace {

using EventKind = Launcher::Event::Kind;

/// The launcher's end of its socket.
constexpr int supervisor_socket = 3;

/// A request is one datagram with the task's tag and four descriptors: its three streams, and a file in
/// memory with its words, since an environment may be larger than a datagram.
class RequestMessage {
 public:
  using Descriptors = std::array<int, 4>;

  RequestMessage() = default;
  RequestMessage(const RequestMessage&) = delete;
  RequestMessage& operator=(const RequestMessage&) = delete;

  bool send(int socket, ProcessTag tag, const Descriptors& descriptors, std::size_t size) {
    body_ = {tag, size};
    cmsghdr* const rights = CMSG_FIRSTHDR(&header_);
    rights->cmsg_len = CMSG_LEN(sizeof descriptors);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), descriptors.data(), sizeof descriptors);
    return ::sendmsg(socket, &header_, MSG_NOSIGNAL) > 0;
  }

  /// Nothing once the supervisor has gone.
  std::optional<Descriptors> receive(int socket) {
    Descriptors descriptors{};
    if (::recvmsg(socket, &header_, MSG_CMSG_CLOEXEC) <= 0 || header_.msg_controllen != control_.size())
      return std::nullopt;
    std::memcpy(descriptors.data(), CMSG_DATA(CMSG_FIRSTHDR(&header_)), sizeof descriptors);
    return descriptors;
  }

  ProcessTag tag() const { return body_.tag; }
  std::size_t size() const { return body_.size; }

 private:
  struct Body {
    ProcessTag tag = no_tag;
    std::size_t size = 0;
  };

  Body body_;
  iovec data_{&body_, sizeof body_};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> control_{};
  msghdr header_{
      .msg_iov = &data_, .msg_iovlen = 1, .msg_control = control_.data(), .msg_controllen = control_.size()};
};

/// A count and that many words, each ended by a zero byte.
template <class Words>
void append_list(std::string& text, const Words& words) {
  text.append(std::to_string(std::size(words))) += '\0';
  for (const auto& word : words) {
    const std::string_view whole(word);
    text.append(whole.substr(0, whole.find('\0'))) += '\0';
  }
}

/// Ended by a null pointer, as exec wants it.
std::vector<char*> take_list(char*& text) {
  const auto take_word = [&text] { return std::exchange(text, text + std::strlen(text) + 1); };
  std::vector<char*> words(parse_number<std::size_t>(take_word()).value_or(0) + 1);
  std::generate(words.begin(), words.end() - 1, take_word);
  return words;
}

void tell_supervisor(const Launcher::Event& event) {
  ::send(supervisor_socket, &event, sizeof event, MSG_NOSIGNAL);
}

struct ChildPlan {
  ProcessTag tag;
  bool own_session;
  RequestMessage::Descriptors descriptors;
  std::vector<char*> program_and_folder;
  std::vector<char*> arguments;
  std::vector<char*> environment;
  std::vector<char*> cgroup_entrances;
};

bool prepare_child(const ChildPlan& plan) {
  for (const char* entrance : plan.cgroup_entrances) {
    if (entrance != nullptr && ::write(::open(entrance, O_WRONLY | O_CLOEXEC), "0", 1) != 1) return false;
  }
  for (int stream = 0; stream < 3; ++stream) ::dup2(plan.descriptors[stream], stream);
  const char* const folder = plan.program_and_folder[1];
  return *folder == '\0' || ::chdir(folder) == 0;
}

/// It shares the launcher's memory until exec, so it makes system calls and nothing else.
int become_task(void* argument) {
  const auto& plan = *static_cast<const ChildPlan*>(argument);
  take_tag(plan.tag);
  plan.own_session ? ::setsid() : ::setpgid(0, 0);
  tell_supervisor({EventKind::started, ::getpid(), plan.tag});
  if (prepare_child(plan))
    ::execvpe(plan.program_and_folder[0], plan.arguments.data(), plan.environment.data());
  tell_supervisor({EventKind::failed, errno, plan.tag});
  return 127;
}

/// As posix_spawn, which cannot give the child to our parent.
void start_sibling(ChildPlan& plan) {
#ifdef __SANITIZE_THREAD__
  constexpr int sharing = 0;  // the sanitizer takes every clone for a fork
#else
  constexpr int sharing = CLONE_VM | CLONE_VFORK;
#endif
  alignas(16) std::array<char, 64 << 10> stack;
  if (::clone(become_task, stack.data() + stack.size(), CLONE_PARENT | SIGCHLD | sharing, &plan) < 0)
    tell_supervisor({EventKind::failed, errno, plan.tag});
}

/// A session of its own would give each task a scheduling group of normal priority.
bool serve_request(bool yields) {
  RequestMessage request;
  const auto descriptors = request.receive(supervisor_socket);
  if (!descriptors) return false;
  std::string words(request.size(), '\0');
  if (::pread(descriptors->back(), words.data(), words.size(), 0) != std::ssize(words)) return false;
  char* rest = words.data();
  ChildPlan plan{request.tag(),   !yields,         *descriptors,   take_list(rest),
                 take_list(rest), take_list(rest), take_list(rest)};
  start_sibling(plan);
  for (const int descriptor : *descriptors) ::close(descriptor);
  return true;
}

/// Keeps none of the supervisor's descriptors, locks or signal settings, and does not outlive it.
void leave_supervisor(int socket) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::prctl(PR_SET_NAME, "task-launcher");
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::dup2(socket, supervisor_socket);
  ::fcntl(supervisor_socket, F_SETFD, FD_CLOEXEC);
  ::closefrom(supervisor_socket + 1);
}

[[noreturn]] void run_launcher(int socket, bool yields, const CgroupFolders& cgroup) noexcept {
  leave_supervisor(socket);
  if (!cgroup.distinct().empty()) tell_supervisor({EventKind::ready, enter_user_cgroup(cgroup) ? 1 : 0});
  if (yields) begin_yielding();
  while (serve_request(yields)) {
  }
  ::_exit(0);
}

}  // namespace

Launcher::Launcher(wire::EventLoop& loop, bool yields, CgroupFolders user_cgroup, wire::Callback readable)
    : cgroup_(std::move(user_cgroup)), ready_(cgroup_.distinct().empty()) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_errno("cannot make a socket");
  socket_ = FileDescriptor(ends[0]);
  const FileDescriptor far_end(ends[1]);
  id_ = ::fork();
  if (id_ < 0) throw_errno("cannot start a process");
  if (id_ == 0) run_launcher(far_end.get(), yields, cgroup_);
  readable_.emplace(loop, wire::Watch::Kind::readable, socket_.get(), std::move(readable));
}

bool Launcher::has_room() const {
  constexpr std::size_t most_waiting = 16;
  return ready_ && waiting_.size() < most_waiting;
}

std::optional<TaskCgroup> Launcher::cgroup_for(ProcessTag tag) const {
  return cgroup_.distinct().empty() ? std::nullopt
                                    : std::optional(TaskCgroup(cgroup_.child(cgroup_name(tag))));
}

void Launcher::start(ProcessTag tag, const Spawn& command, const std::vector<std::string>& cgroup_entrances) {
  std::string words;
  append_list(words, std::array{command.program.empty() ? command.arguments.at(0) : command.program,
                                command.directory});
  append_list(words, command.arguments);
  append_list(words, environment_of(command));
  append_list(words, cgroup_entrances);
  const FileDescriptor file(::memfd_create("request", MFD_CLOEXEC));
  const FileDescriptor null(::open("/dev/null", O_RDWR | O_CLOEXEC));
  RequestMessage::Descriptors descriptors{command.streams[0], command.streams[1], command.streams[2],
                                          file.get()};
  std::ranges::replace(descriptors, -1, null.get());
  const bool sent = file && write_all(file.get(), words) &&
                    RequestMessage().send(socket_.get(), tag, descriptors, words.size());
  // If the launcher has just been killed, the task is lost with those that wait.
  if (!sent && errno != EPIPE && errno != ECONNRESET) throw_errno("cannot start " + command.arguments.at(0));
  waiting_.insert(tag);
}

std::vector<Launcher::Event> Launcher::take_events() {
  std::vector<Event> events;
  for (Event event; socket_;) {
    const ssize_t size = ::recv(socket_.get(), &event, sizeof event, MSG_DONTWAIT);
    if (size < 0 && errno == ECONNRESET) continue;  // what it sent before its end is still there
    if (size < 0) break;
    if (size == 0) {
      for (const ProcessTag tag : std::exchange(waiting_, {})) events.push_back({EventKind::lost, 0, tag});
      readable_.reset();
      socket_ = {};
    } else if (event.kind == EventKind::ready) {
      cgroup_ = event.value == 1 ? delegate_controllers(cgroup_) : CgroupFolders{};
      ready_ = true;
    } else {
      waiting_.erase(event.tag);
      events.push_back(event);
    }
  }
  return events;
}

std::string cgroup_name(ProcessTag tag) {
  return fmt::format("task-{:x}", tag);
}

}  // namespace blomers::dispatch
