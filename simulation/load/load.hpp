// Makes a stated load on several resources at once, and says what it reached.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "simulation/load/resource_load.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::load {

/// The levels at the top of the profile; 0 for none.
struct Order {
  double cores = 0;
  Bytes memory;
  BytesPerSecond disk_writes;
  Bytes disk_space;
  BytesPerSecond network;
  std::filesystem::path folder = ".";      ///< for the disk
  std::optional<wire::Endpoint> receiver;  ///< else one is started on loopback
  Profile profile;
  Seconds duration{0};
};

enum class Unit { cores, bytes, bytes_per_second };

struct Result {
  std::string_view resource;
  Unit unit = Unit::cores;
  double level = 0;
  Levels means;

  /// Whether it came within 5% of the level.
  bool met() const;
};

struct Outcome {
  Seconds duration{0};
  bool interrupted = false;
  std::vector<Result> results;
};

/// Returns once the order's duration has passed, or on SIGINT or SIGTERM. An order that cannot be met
/// is refused before any load is made.
Outcome make_load(const Order& order);

}  // namespace blomers::load
