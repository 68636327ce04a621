#include "tests/system/trust/cable.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <deque>
#include <future>

#include "core/random.hpp"
#include "tests/system/trust/site.hpp"

namespace blomers::test {

Cable::Cable() {
  const auto make_end = [] {
    if (::unshare(CLONE_NEWNET) != 0) throw_errno("cannot make a network namespace");
    End end{FileDescriptor(::open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)),
            FileDescriptor(::open("/dev/net/tun", O_RDWR | O_CLOEXEC))};
    ifreq request{};
    request.ifr_flags = IFF_TUN | IFF_NO_PI;
    if (::ioctl(end.device.get(), TUNSETIFF, &request) != 0) throw_errno("cannot make a TUN device");
    return end;
  };
  for (const int end : {1, 2}) {
    // On a thread of its own, which alone enters the namespace.
    ends_.at(end - 1) = std::async(std::launch::async, make_end).get();
    const Outcome set =
        run(at(end) + Words{"ip", "-batch", "-"},
            {.input =
                 fmt::format("link set lo up\nlink set tun0 up\naddress add 192.0.2.{}/24 dev tun0\n", end)});
    if (set.status != 0) throw Error(set.errors);
  }
  carrier_ = std::jthread([this](const std::stop_token& stop) { carry(stop); });
}

Words Cable::at(int end) const {
  return {"nsenter", fmt::format("--net=/proc/{}/fd/{}", ::getpid(), ends_.at(end - 1).space.get())};
}

void Cable::carry(const std::stop_token& stop) {
  struct Packet {
    Instant due;
    int device;
    std::string bytes;
  };
  std::deque<Packet> under_way;
  Random random(1);
  while (!stop.stop_requested()) {
    std::array<pollfd, 2> devices{{{ends_[0].device.get(), POLLIN, 0}, {ends_[1].device.get(), POLLIN, 0}}};
    ::poll(devices.data(), devices.size(), under_way.empty() ? 50 : 5);
    const Instant now = system_clock().monotonic();
    for (const int from : {0, 1}) {
      std::array<char, 2048> bytes{};
      const ssize_t size =
          devices.at(from).revents == POLLIN ? ::read(devices.at(from).fd, bytes.data(), bytes.size()) : 0;
      if (size <= 0) continue;
      if (random.chance(loss)) {
        ++lost;
      } else {
        under_way.push_back({now + Seconds{delay}, devices.at(1 - from).fd, std::string(bytes.data(), size)});
      }
    }
    for (; !under_way.empty() && under_way.front().due <= now; under_way.pop_front())
      write_all(under_way.front().device, under_way.front().bytes);
  }
}

}  // namespace blomers::test
