// A hidden folder that files are unpacked into, before they are renamed into place.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace blomers::dispatch {

class StagingFolder {
 public:
  /// Makes one within `destination`. Throws an Error.
  explicit StagingFolder(std::filesystem::path destination);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  const std::filesystem::path& path() const { return path_; }

  /// Moves the plain files and folders that `wanted` accepts, by their relative paths, and gives those of the
  /// files. Throws an Error.
  std::vector<std::string> move_out(const std::function<bool(const std::string&)>& wanted) const;

 private:
  std::filesystem::path destination_;
  std::filesystem::path path_;
};

}  // namespace blomers::dispatch
