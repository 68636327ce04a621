// Parses the records that name a system and its packages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/values.hpp"

namespace blomers::subagents::kernel {

/// Reads dpkg's status file piece by piece, so that its megabytes are never all in memory.
class DpkgStatusParser {
 public:
  /// A piece may end anywhere.
  void take(std::string_view piece);

  /// The packages that are installed and configured.
  std::vector<reports::Package> finish();

 private:
  void end_line();

  std::string line_;
  reports::Package package_;
  bool installed_ = true;
  std::vector<reports::Package> packages_;
};

/// What `parse_rpm_listing` reads, in the form of `rpm --queryformat`.
constexpr std::string_view rpm_query_format = "%{NAME} %|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}\\n";

std::vector<reports::Package> parse_rpm_listing(std::string_view text);

/// The system's name for people, from os-release.
std::string parse_os_release(std::string_view text);

/// The version that a program's real path states, as in "/usr/bin/python3.11",
/// "/opt/blender-3.4.1-linux-x64/blender" and "/apps/gcc/13.2.0/bin/gcc". Empty if it states none.
std::string version_in_path(std::string_view path);

}  // namespace blomers::subagents::kernel
