// A folder in which a copy is made before it gets its name.
#pragma once

#include <filesystem>

namespace blomers::cli {

/// Only its owner may enter it. It is removed with this object, unless it has been renamed.
class DraftFolder {
 public:
  /// Throws an Error.
  explicit DraftFolder(const std::filesystem::path& beside);
  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;
  ~DraftFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace blomers::cli
