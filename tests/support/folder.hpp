// Folders for tests: a scratch one, and the project's own.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace blomers::test {

/// A new, empty folder that goes with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

  /// Writes a file in place, making the folders above it, and gives its path.
  std::string write(std::string_view name, std::string_view content) const;
  std::string read(std::string_view name) const;

 private:
  std::filesystem::path path_;
};

/// A path in the source tree, such as "examples/film.xml".
std::string source_path(std::string_view name);

/// One of our built programs, such as "blomers-agent".
std::string program_path(std::string_view name);

/// Whether those programs, and so the tests, were built with a sanitizer.
bool is_sanitized();

}  // namespace blomers::test
