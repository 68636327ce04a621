#include "tests/support/folder.hpp"

#include <cstdlib>
#include <fstream>

#include "core/error.hpp"
#include "core/file.hpp"

namespace blomers::test {

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "blomers-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw_errno("cannot make a scratch folder");
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(std::string_view name, std::string_view content) const {
  const std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << content << std::flush)) throw_errno(file.string());
  return file;
}

std::string ScratchFolder::read(std::string_view name) const {
  return read_file(path_ / name, gibibytes(1));
}

std::string source_path(std::string_view name) {
  return std::filesystem::path(BLOMERS_SOURCE_DIR) / name;
}

std::string program_path(std::string_view name) {
  return std::filesystem::path(BLOMERS_PROGRAM_DIR) / name;
}

bool is_sanitized() {
  return std::string_view(BLOMERS_FLAGS).find("-fsanitize") != std::string_view::npos;
}

}  // namespace blomers::test
