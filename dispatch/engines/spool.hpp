// The folder in which a user's dispatchers keep each attempt's record and logs.
#pragma once

#include <filesystem>
#include <string>

#include "protocol/orders/order.hpp"

namespace blomers::dispatch {

/// How long records and logs are kept.
constexpr Seconds kept_for{30 * 86400};

class Spool {
 public:
  /// Makes it if need be, readable only by this user. An empty path means the user's usual one.
  explicit Spool(const std::filesystem::path& root);

  const std::filesystem::path& root() const { return root_; }
  /// Made up when it is first asked for, and lost with the spool's content.
  std::string id() const;
  /// What the paths of the attempt's files start with. Makes the job's folder.
  std::string prepare(const orders::Order& order) const;
  /// Writes a file that stops the attempt, whichever supervisor has it or will have it.
  void ask_to_stop(const orders::Order& order) const;
  /// Removes the jobs in whose folders nothing has been written for so long.
  void prune(Seconds age) const;

 private:
  std::filesystem::path root_;
};

/// Where the task's command starts on a machine that sees the job's folder.
std::filesystem::path working_folder(const orders::Order& order);

}  // namespace blomers::dispatch
