// What seldom changes about an interface: its number, state and speed.
#pragma once

#include <filesystem>
#include <string>

#include "core/file.hpp"
#include "reports/values.hpp"

namespace blomers::subagents::kernel {

struct Link {
  std::optional<int> index;
  reports::LinkState state = reports::LinkState::unknown;
  bool loopback = false;
  reports::Throughput speed;
};

/// Asks the running kernel through any `socket`. Unlike /sys, which shows the network namespace of
/// whoever mounted it, this always speaks of ours.
Link query_link(const FileDescriptor& socket, const std::string& name);

/// Reads sys/class/net under `root`.
Link read_link(const std::filesystem::path& root, const std::string& name);

}  // namespace blomers::subagents::kernel
