#include "subagents/network/link.hpp"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>

#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/kernel_file.hpp"

namespace blomers::subagents::kernel {
namespace {

/// Drivers say "unknown" with 0, or with -1 in 16 or 32 bits.
reports::Throughput link_speed(std::uint64_t megabits) {
  if (megabits == 0 || megabits == 0xffff || megabits >= 0xffff'ffff) return std::nullopt;
  return BytesPerSecond{static_cast<double>(megabits) * 1e6 / 8};
}

}  // namespace

Link query_link(const FileDescriptor& socket, const std::string& name) {
  Link link;
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  if (::ioctl(socket.get(), SIOCGIFINDEX, &request) == 0) link.index = request.ifr_ifindex;
  if (::ioctl(socket.get(), SIOCGIFFLAGS, &request) != 0) return link;
  link.state = (request.ifr_flags & IFF_RUNNING) != 0 ? reports::LinkState::up : reports::LinkState::down;
  link.loopback = (request.ifr_flags & IFF_LOOPBACK) != 0;
  if (link.state != reports::LinkState::up) return link;

  ethtool_cmd settings{.cmd = ETHTOOL_GSET};
  request.ifr_data = reinterpret_cast<char*>(&settings);
  if (::ioctl(socket.get(), SIOCETHTOOL, &request) == 0)
    link.speed = link_speed(ethtool_cmd_speed(&settings));
  return link;
}

Link read_link(const std::filesystem::path& root, const std::string& name) {
  const std::filesystem::path folder = root / "sys/class/net" / std::filesystem::path(name).filename();
  Link link{.index = first_number<int>(read_once(folder / "ifindex")),
            .loopback = name == "lo" || first_number(read_once(folder / "type")) == ARPHRD_LOOPBACK,
            .speed = link_speed(first_number(read_once(folder / "speed")).value_or(0))};
  const std::string state(trim(read_once(folder / "operstate")));
  // Loopback and tunnels leave their state unknown, and work whenever they have a carrier.
  if (state == "up" || (state == "unknown" && first_number(read_once(folder / "carrier")) == 1U)) {
    link.state = reports::LinkState::up;
  } else if (!state.empty() && state != "unknown") {
    link.state = reports::LinkState::down;
  }
  return link;
}

}  // namespace blomers::subagents::kernel
