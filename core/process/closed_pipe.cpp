#include "core/process/closed_pipe.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>

namespace blomers {

bool output_is_closed() {
  std::array<pollfd, 2> streams{{{.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}}};
  return ::poll(streams.data(), streams.size(), 0) > 0 &&
         ((streams[0].revents | streams[1].revents) & (POLLERR | POLLHUP)) != 0;
}

}  // namespace blomers
