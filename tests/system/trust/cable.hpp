// Two new network namespaces, joined by a cable that loses and delays packets at will.
#pragma once

#include <array>
#include <atomic>
#include <thread>

#include "tests/support/services/services.hpp"

namespace blomers::test {

/// It carries the packets itself, between TUN devices, since not every kernel has netem. Needs root.
class Cable {
 public:
  /// The ends are 192.0.2.1 and 192.0.2.2.
  Cable();

  /// Put before a command, these words run it at end 1 or 2.
  Words at(int end) const;

  std::atomic<double> loss = 0;   ///< the share of packets, each way
  std::atomic<double> delay = 0;  ///< in seconds, each way
  std::atomic<int> lost = 0;

 private:
  struct End {
    FileDescriptor space;
    FileDescriptor device;
  };

  void carry(const std::stop_token& stop);

  std::array<End, 2> ends_;
  std::jthread carrier_;
};

}  // namespace blomers::test
