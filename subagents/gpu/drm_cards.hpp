// Measures AMD's and Intel's GPUs through sysfs.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/clock.hpp"
#include "reports/values.hpp"

namespace blomers::subagents {

/// A device's name in the text of pci.ids; empty if it has none. The IDs are four hexadecimal digits.
std::string find_pci_name(std::string_view ids, std::string_view vendor, std::string_view device);

class DrmCards {
 public:
  explicit DrmCards(std::filesystem::path root) : root_(std::move(root)) {}

  bool any() const { return !find_cards().empty(); }
  /// Appends them. `now` is for rates.
  void measure(Instant now, reports::Gpus& gpus);

 private:
  struct Card {
    std::filesystem::path folder;  ///< /sys/class/drm/cardN
    std::string slot;              ///< its PCI address
    bool is_amd = false;
    bool is_on_first_bus = false;  ///< where Intel's integrated GPUs are
  };

  /// What is kept of a card between samples.
  struct Earlier {
    std::string model;
    Instant time;
    reports::Count idle_milliseconds;
    reports::Count microjoules;
  };

  /// In the order in which their runtimes number them.
  std::vector<Card> find_cards() const;
  std::string model_of(const Card& card) const;
  void read_compute_node(const Card& card, reports::Gpu& gpu) const;
  static void read_sensors(const Card& card, Instant now, Earlier& earlier, reports::Gpu& gpu);

  std::filesystem::path root_;
  std::map<std::string, Earlier> earlier_;  ///< by slot
};

}  // namespace blomers::subagents
