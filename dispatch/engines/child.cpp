#include "dispatch/engines/child.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::dispatch {
namespace {

std::string error_tail(int file) {
  constexpr off_t most = 600;
  std::string text(most, '\0');
  const off_t from = std::max<off_t>(0, ::lseek(file, 0, SEEK_END) - most);
  text.resize(std::max<ssize_t>(0, ::pread(file, text.data(), text.size(), from)));
  std::string words;
  for (const std::string_view line : split(text, "\r\n")) words.append(words.empty() ? "" : " ").append(line);
  return words;
}

}  // namespace

Child::Child(wire::EventLoop& loop, Spawn what, Events events)
    : loop_(loop),
      events_(std::move(events)),
      errors_(::memfd_create("errors", MFD_CLOEXEC)),
      reap_(loop, [this] { reap(); }) {
  std::array<int, 2> ends{};
  if (!errors_ || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot start " + what.arguments.at(0));
  }
  socket_ = FileDescriptor(ends[0]);
  const FileDescriptor theirs(ends[1]);
  what.streams = {theirs.get(), theirs.get(), errors_.get()};
  id_ = spawn(what);
  ::fcntl(socket_.get(), F_SETFL, O_NONBLOCK);
  readable_.emplace(loop, wire::Watch::Kind::readable, socket_.get(), [this] { read(); });
}

Child::~Child() {
  if (id_ != 0) ::waitpid(id_, nullptr, WNOHANG);
}

void Child::send(std::string_view text) {
  unsent_ += text;
  flush();
}

void Child::send_last(std::string_view text) {
  closing_ = true;
  send(text);
}

void Child::terminate() const {
  if (id_ != 0) ::kill(-id_, SIGTERM);
}

void Child::flush() {
  const ssize_t sent = ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
  if (sent >= 0 || errno != EAGAIN) unsent_.erase(0, sent >= 0 ? sent : unsent_.size());
  if (unsent_.empty()) {
    writable_.reset();
    if (closing_) ::shutdown(socket_.get(), SHUT_WR);
  } else if (!writable_) {
    writable_.emplace(loop_, wire::Watch::Kind::writable, socket_.get(), [this] { flush(); });
  }
}

void Child::read() {
  constexpr std::size_t longest_line = 1 << 20;
  std::array<char, 16384> block;
  const ssize_t count = ::read(socket_.get(), block.data(), block.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (count <= 0) {
    readable_.reset();
    return reap();
  }
  unread_.append(block.data(), count);
  std::size_t from = 0;
  for (std::size_t end = 0; (end = unread_.find('\n', from)) != std::string::npos; from = end + 1) {
    if (events_.line) events_.line(std::string_view(unread_).substr(from, end - from));
  }
  unread_.erase(0, unread_.size() - from > longest_line ? unread_.size() : from);
}

void Child::reap() {
  int raw = 0;
  if (::waitpid(id_, &raw, WNOHANG) == 0) return reap_.start(Seconds{0.002});
  id_ = 0;
  const auto exited = std::move(events_.exited);
  exited(exit_status(raw), error_tail(errors_.get()));
}

}  // namespace blomers::dispatch
