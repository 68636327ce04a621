// The options that a user adds to every sbatch command: an account, a partition and the like.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::dispatch {

/// As the user gave them. Any may be empty.
struct SlurmSettings {
  std::string account;
  std::string qos;
  std::string partition;
  std::vector<std::string> others;  ///< each "--name" or "--name=value"

  friend bool operator==(const SlurmSettings&, const SlurmSettings&) = default;
};

class SlurmOptions {
 public:
  struct Option {
    std::string name;  ///< without its dashes
    std::optional<std::string> value;
  };

  /// Throws an InputError for an option that would keep us from placing or following the job.
  explicit SlurmOptions(const SlurmSettings& settings);

  const std::vector<Option>& all() const { return options_; }
  /// The last value that it was given, or else that of its SBATCH_ variable. Empty if there is neither.
  std::string value(std::string_view name) const;

 private:
  void add(std::string_view word);

  std::vector<Option> options_;
};

}  // namespace blomers::dispatch
