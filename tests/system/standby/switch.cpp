#include "tests/system/standby/switch.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <future>

#include "core/error.hpp"

namespace blomers::test {

Switch::Switch(int machines) : cut_(static_cast<std::size_t>(machines) * machines) {
  // On a thread of its own, which alone enters the namespace.
  const auto make_port = [](int machine) {
    if (::unshare(CLONE_NEWNET) != 0) throw_errno("cannot make a network namespace");
    Port port{FileDescriptor(::open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)),
              FileDescriptor(::open("/dev/net/tun", O_RDWR | O_CLOEXEC))};
    ifreq request{};
    request.ifr_flags = IFF_TUN | IFF_NO_PI;
    if (::ioctl(port.device.get(), TUNSETIFF, &request) != 0) throw_errno("cannot make a TUN device");
    const Outcome set =
        run({"ip", "-batch", "-"}, {.input = fmt::format("link set lo up\nlink set tun0 up mtu 60000\n"
                                                         "address add {}/24 dev tun0\n",
                                                         address(machine))});
    if (set.status != 0) throw Error(set.errors);
    return port;
  };
  for (int machine = 0; machine < machines; ++machine)
    ports_.push_back(std::async(std::launch::async, make_port, machine).get());
  carrier_ = std::jthread([this](const std::stop_token& stop) { carry(stop); });
}

Words Switch::at(int machine) const {
  return {"nsenter", fmt::format("--net=/proc/{}/fd/{}", ::getpid(), ports_.at(machine).space.get())};
}

void Switch::enter(int machine) const {
  if (::setns(ports_.at(machine).space.get(), CLONE_NEWNET) != 0)
    throw_errno("cannot enter a network namespace");
}

void Switch::set_cut(int one, int other, bool cut) {
  cut_.at(one * ports_.size() + other) = cut;
  cut_.at(other * ports_.size() + one) = cut;
}

void Switch::carry(const std::stop_token& stop) {
  constexpr int ipv4_header = 20;
  std::vector<pollfd> devices;
  devices.reserve(ports_.size());
  for (const Port& port : ports_) devices.push_back({port.device.get(), POLLIN, 0});
  std::string packet(1 << 16, '\0');
  while (!stop.stop_requested()) {
    ::poll(devices.data(), devices.size(), 100);
    for (std::size_t from = 0; from < devices.size(); ++from) {
      const ssize_t size =
          devices[from].revents == POLLIN ? ::read(devices[from].fd, packet.data(), packet.size()) : 0;
      if (size < ipv4_header || packet[0] >> 4 != 4) continue;
      const std::size_t to = static_cast<unsigned char>(packet[ipv4_header - 1]) - 1U;
      if (to < ports_.size() && !cut_[from * ports_.size() + to])
        write_all(devices[to].fd, std::string_view(packet).substr(0, size));
    }
  }
}

}  // namespace blomers::test
