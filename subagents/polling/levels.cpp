#include "subagents/polling/levels.hpp"

#include <algorithm>

namespace blomers::subagents {
namespace {

/// For a link that states no speed: 1 Gbit/s.
constexpr BytesPerSecond assumed_link_speed{125e6};

/// Maps any amount to a share, with `middle` at one half.
double saturating_share(double amount, double middle) {
  return amount / (amount + middle);
}

struct LevelsOf {
  Levels operator()(const reports::Cpu& cpu) const { return {cpu.used, cpu.pressure.some}; }

  Levels operator()(const reports::Memory& memory) const {
    return {used_share(memory), memory.pressure.some, used_swap_share(memory)};
  }

  Levels operator()(const reports::Network& network) const {
    Levels levels;
    for (const reports::Interface& interface : network.interfaces) {
      if (interface.loopback) continue;
      const reports::Throughput rate = std::max(interface.receive_rate, interface.transmit_rate);
      levels[0] = std::max(levels[0], used_share(interface));
      if (rate)
        levels[1] = std::max(levels[1].value_or(0), saturating_share(rate->count, assumed_link_speed.count));
    }
    return levels;
  }

  Levels operator()(const reports::Storage& storage) const {
    Levels levels;
    for (const reports::Disk& disk : storage.disks) levels[0] = std::max(levels[0], disk.busy);
    for (const reports::FileSystem& file_system : storage.file_systems) {
      if (!file_system.read_only) levels[1] = std::max(levels[1], used_share(file_system));
      if (file_system.holds_work_folder) levels[2] = used_share(file_system);
    }
    return levels;
  }

  Levels operator()(const reports::Watch& watch) const {
    double cores = 0;
    Bytes memory;
    for (const reports::Watched& item : watch.items) {
      cores += item.cores.value_or(0);
      memory = memory + item.memory.value_or(Bytes{});
    }
    return {saturating_share(cores, 1),
            saturating_share(static_cast<double>(memory.count), gibibytes(1).count)};
  }

  Levels operator()(const reports::Gpus& gpus) const { return {used_share(gpus)}; }

  /// The rest have no measure of how busy they are.
  Levels operator()(const auto& /*values*/) const { return {}; }
};

}  // namespace

Levels levels_of(const reports::Values& values) {
  return std::visit(LevelsOf{}, values);
}

}  // namespace blomers::subagents
