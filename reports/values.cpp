#include "reports/values.hpp"

#include <algorithm>

namespace blomers::reports {
namespace {

Share share_of(double part, double whole) {
  if (whole <= 0) return std::nullopt;
  return std::clamp(part / whole, 0.0, 1.0);
}

void add_rate(Throughput& sum, Throughput rate) {
  if (rate) sum = BytesPerSecond{sum.value_or(BytesPerSecond{}).count + rate->count};
}

}  // namespace

Traffic total_traffic(const Network& network) {
  Traffic total;
  for (const Interface& link : network.interfaces) {
    if (link.loopback || !link.in_total) continue;
    add_rate(total.receive_rate, link.receive_rate);
    add_rate(total.transmit_rate, link.transmit_rate);
  }
  return total;
}

Share used_share(const Memory& memory) {
  if (!memory.total || !memory.available) return memory.used_alone;
  return share_of(static_cast<double>((*memory.total - *memory.available).count),
                  static_cast<double>(memory.total->count));
}

Share used_swap_share(const Memory& memory) {
  return used_share(Memory{.total = memory.swap_total, .available = memory.swap_free});
}

Share used_inode_share(const FileSystem& file_system) {
  if (!file_system.inodes || !file_system.inodes_available) return std::nullopt;
  const auto all = static_cast<double>(*file_system.inodes);
  return share_of(all - static_cast<double>(*file_system.inodes_available), all);
}

Share used_share(const FileSystem& file_system) {
  if (!file_system.total || !file_system.available) return std::nullopt;
  const auto used =
      static_cast<double>(file_system.used.value_or(*file_system.total - *file_system.available).count);
  return share_of(used, used + static_cast<double>(file_system.available->count));
}

Share used_share(const Interface& interface) {
  if (!interface.speed || !interface.receive_rate || !interface.transmit_rate) return std::nullopt;
  return share_of(std::max(*interface.receive_rate, *interface.transmit_rate).count, interface.speed->count);
}

Share used_share(const Gpus& gpus) {
  double sum = 0;
  int count = 0;
  for (const Gpu& gpu : gpus.items) {
    sum += gpu.used.value_or(0);
    count += gpu.used ? 1 : 0;
  }
  return count > 0 ? Share(sum / count) : std::nullopt;
}

}  // namespace blomers::reports
