// The folder of XML reports: reports/NODE/cpu-000042.xml, with the oldest deleted as new ones come.
#pragma once

#include <deque>
#include <filesystem>
#include <map>

#include "reports/statistics.hpp"

namespace blomers::agent {

/// Files are numbered and not dated, so that their order survives a clock that steps.
class ReportFiles {
 public:
  explicit ReportFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// A reader never sees a part of a file. A failure is logged once, until a write succeeds again.
  void write(const reports::NodeIdentity& node, const reports::StatisticalReport& report, std::size_t keep);

 private:
  std::deque<std::uint64_t>& numbers_of(const std::filesystem::path& stem);

  std::filesystem::path folder_;
  std::map<std::string, std::deque<std::uint64_t>> numbers_;  ///< of the files that exist, rising
  bool failing_ = false;
};

}  // namespace blomers::agent
