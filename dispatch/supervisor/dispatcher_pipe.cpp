#include "dispatch/supervisor/dispatcher_pipe.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>

namespace blomers::dispatch {

DispatcherPipe::DispatcherPipe() {
  sigset_t handled;
  ::sigemptyset(&handled);
  for (const int number : {SIGCHLD, SIGTERM, SIGPIPE, SIGHUP, SIGINT}) ::sigaddset(&handled, number);
  ::sigprocmask(SIG_BLOCK, &handled, nullptr);
  signals_ = FileDescriptor(::signalfd(-1, &handled, SFD_NONBLOCK | SFD_CLOEXEC));
}

std::optional<std::string> DispatcherPipe::next_order() {
  while (open_ && !terminated_) {
    if (lines_.empty()) {
      wait(Seconds{3600});
      continue;
    }
    std::string line = std::move(lines_.front());
    lines_.pop_front();
    if (line != stop_line) return line;
  }
  return std::nullopt;
}

void DispatcherPipe::wait(Seconds longest) {
  std::array<pollfd, 2> sources{{{signals_.get(), POLLIN}, {open_ ? STDIN_FILENO : -1, POLLIN}}};
  ::poll(sources.data(), sources.size(), static_cast<int>(std::ceil(std::max(0.0, longest.count()) * 1000)));
  signalfd_siginfo signal{};
  if (sources[0].revents != 0 && ::read(signals_.get(), &signal, sizeof signal) > 0)
    terminated_ |= signal.ssi_signo == SIGTERM;
  if (sources[1].revents == 0) return;
  std::array<char, 16384> block;
  const ssize_t count = ::read(STDIN_FILENO, block.data(), block.size());
  open_ = count > 0;
  if (open_) unread_.append(block.data(), count);
  for (std::size_t end = 0; (end = unread_.find('\n')) != std::string::npos; unread_.erase(0, end + 1)) {
    lines_.push_back(unread_.substr(0, end));
  }
}

void DispatcherPipe::report(const orders::Status& status) const {
  if (open_) write_all(STDOUT_FILENO, orders::status_line(status) + '\n');
}

}  // namespace blomers::dispatch
