#include "subagents/network/link.hpp"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/kernel_file.hpp"

namespace blomers::subagents::kernel {
namespace {

/// Drivers say "unknown" with 0, or with -1 in 16 or 32 bits.
reports::Throughput link_speed(std::uint64_t megabits) {
  if (megabits == 0 || megabits == 0xffff || megabits >= 0xffff'ffff) return std::nullopt;
  return BytesPerSecond{static_cast<double>(megabits) * 1e6 / 8};
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

/// The two ends of a pair are alike, but for the names that container and VM managers give to the host's.
LinkLayer layer_of_pair(std::string_view name) {
  return starts_with_any(name, {"veth", "vnet", "tap", "ve-", "vb-", "cali", "lxc", "fwpr", "fwln"})
             ? LinkLayer::guest_port
             : LinkLayer::uplink;
}

/// `kind` is a driver's name or a DEVTYPE.
std::optional<LinkLayer> layer_of_kind(std::string_view kind, std::string_view name) {
  constexpr std::array<std::pair<std::string_view, LinkLayer>, 5> kinds{
      {{"macvlan,macvtap,ipvlan,ipvtap", LinkLayer::sub_device},
       {"bond,bonding,team", LinkLayer::bond},
       {"bridge,openvswitch,vrf", LinkLayer::bridge},
       {"vlan,802.1Q VLAN Support,macsec,dsa", LinkLayer::vlan},
       {"tun,wireguard,ovpn,ovpn-dco,vxlan,geneve,gre,gretap,erspan,ip6gre,ip6gretap,ipip,ip6tnl,sit,vti,"
        "vti6,"
        "xfrm,ppp,ifb,dummy",
        LinkLayer::tunnel}}};
  if (lists("veth,netkit,tap", kind)) return layer_of_pair(name);
  for (const auto& [names, layer] : kinds) {
    if (lists(names, kind)) return layer;
  }
  return std::nullopt;
}

LinkLayer query_layer(const FileDescriptor& socket, ifreq request, std::string_view name) {
  ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
  request.ifr_data = reinterpret_cast<char*>(&driver);
  // The kernel can name the driver of any hardware.
  if (::ioctl(socket.get(), SIOCETHTOOL, &request) != 0) return LinkLayer::tunnel;
  const bool is_tap = std::string_view(driver.bus_info) == "tap";
  return layer_of_kind(is_tap ? "tap" : driver.driver, name).value_or(LinkLayer::hardware);
}

/// For a tree that has no more than /proc.
LinkLayer layer_by_name(std::string_view name) {
  if (name.find('.') != std::string_view::npos || name.starts_with("vlan")) return LinkLayer::vlan;
  if (starts_with_any(name, {"br", "docker", "virbr", "vmbr", "lxcbr", "lxdbr", "cni"}))
    return LinkLayer::bridge;
  if (starts_with_any(name, {"bond", "team"})) return LinkLayer::bond;
  if (starts_with_any(name, {"tun", "wg"})) return LinkLayer::tunnel;
  return layer_of_pair(name) == LinkLayer::guest_port ? LinkLayer::guest_port : LinkLayer::hardware;
}

LinkLayer read_layer(const std::filesystem::path& folder, std::string_view name, std::optional<int> index) {
  const std::string uevent = read_once(folder / "uevent");
  for (std::string_view value : split(uevent, "\n")) {
    if (take_until(value, '=') != "DEVTYPE") continue;
    if (const auto layer = layer_of_kind(value, name)) return *layer;
  }
  const std::vector<std::string> entries = names_in(folder);
  const auto has = [&](std::string_view prefix) {
    return std::ranges::any_of(entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
  };
  if (has("bridge") || has("brif")) return LinkLayer::bridge;
  if (std::ranges::count(entries, "bonding") > 0) return LinkLayer::bond;
  if (has("lower_")) return LinkLayer::vlan;
  if (has("device")) return LinkLayer::hardware;
  if (has("tun_flags"))
    return first_number(read_once(folder / "type")) == ARPHRD_ETHER ? layer_of_pair(name) : LinkLayer::tunnel;
  const LinkLayer guess = layer_by_name(name);
  const std::optional<int> peer = first_number<int>(read_once(folder / "iflink"));
  return guess == LinkLayer::hardware && peer && peer != index ? LinkLayer::uplink : guess;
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
  link.layer = query_layer(socket, request, name);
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
  link.layer = read_layer(folder, name, link.index);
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
