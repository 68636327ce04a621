// Where installed software is listed: package databases, and folders of programs.
#pragma once

#include <filesystem>
#include <vector>

#include "reports/values.hpp"

namespace blomers::subagents::kernel {

struct PackageSource {
  enum class Kind { dpkg, rpm, programs };

  Kind kind = Kind::dpkg;
  std::filesystem::path path;  ///< the database's file, or the folder

  /// What its packages have as their origin.
  std::string_view origin() const {
    if (kind == Kind::programs) return "path";
    return kind == Kind::dpkg ? "dpkg" : "rpm";
  }

  /// Changes whenever the list may have.
  std::vector<std::int64_t> stamp() const;

  /// The folder in which a change shows.
  std::filesystem::path folder() const { return kind == Kind::programs ? path : path.parent_path(); }

  /// Throws an Error if it cannot be read. A program is never run to learn its version.
  std::vector<reports::Package> list() const;

  friend bool operator==(const PackageSource&, const PackageSource&) = default;
};

/// The databases under `root`, then those folders of `program_path` that exist.
std::vector<PackageSource> find_package_sources(const std::filesystem::path& root,
                                                const std::vector<std::filesystem::path>& program_path);

}  // namespace blomers::subagents::kernel
