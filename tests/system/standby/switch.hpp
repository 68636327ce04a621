// New network namespaces as machines on one switch, between any two of which it can drop all packets.
#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "tests/support/services/services.hpp"

namespace blomers::test {

/// It carries the packets itself, between TUN devices. Needs root.
class Switch {
 public:
  explicit Switch(int machines);

  /// Machines count from 0.
  static std::string address(int machine) { return "192.0.2." + std::to_string(machine + 1); }
  /// Put before a command, these words run it on that machine.
  Words at(int machine) const;
  /// Moves the calling thread there.
  void enter(int machine) const;

  void set_cut(int one, int other, bool cut);

 private:
  struct Port {
    FileDescriptor space;
    FileDescriptor device;
  };

  void carry(const std::stop_token& stop);

  std::vector<Port> ports_;
  std::vector<std::atomic<bool>> cut_;  ///< for each sender and receiver
  std::jthread carrier_;
};

}  // namespace blomers::test
