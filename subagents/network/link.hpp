// What seldom changes about an interface: its number, state, speed and kind.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "core/file.hpp"
#include "reports/values.hpp"

namespace blomers::subagents::kernel {

/// From the outside of a machine inwards. Traffic at one layer has also passed those before it, if the
/// machine has them, or has never left the machine.
enum class LinkLayer : std::uint8_t {
  hardware,
  uplink,      ///< a container's end of a veth pair
  sub_device,  ///< a macvlan or its kin, which is a container's uplink if there is no other
  guest_port,  ///< the host's end of a container's or virtual machine's link
  bond,
  bridge,
  vlan,
  tunnel
};

struct Link {
  std::optional<int> index;
  reports::LinkState state = reports::LinkState::unknown;
  bool loopback = false;
  reports::Throughput speed;
  LinkLayer layer = LinkLayer::hardware;
};

/// Asks the running kernel through any `socket`. Unlike /sys, which shows the network namespace of
/// whoever mounted it, this always speaks of ours.
Link query_link(const FileDescriptor& socket, const std::string& name);

/// Reads sys/class/net under `root`.
Link read_link(const std::filesystem::path& root, const std::string& name);

}  // namespace blomers::subagents::kernel
