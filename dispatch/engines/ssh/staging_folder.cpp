#include "dispatch/engines/ssh/staging_folder.hpp"

#include <cstdlib>

#include "core/error.hpp"

namespace blomers::dispatch {

namespace fs = std::filesystem;

namespace {

void move_file(const fs::path& from, const fs::path& to) {
  std::error_code failure;
  fs::create_directories(to.parent_path(), failure);
  if (!failure) fs::rename(from, to, failure);
  // A subfolder may lie on another file system.
  if (failure == std::errc::cross_device_link &&
      fs::copy_file(from, to, fs::copy_options::overwrite_existing, failure))
    fs::last_write_time(to, fs::last_write_time(from), failure);
  if (failure) throw Error("cannot write " + to.string() + ": " + failure.message());
}

}  // namespace

StagingFolder::StagingFolder(fs::path destination) : destination_(std::move(destination)) {
  std::string name = destination_ / ".blomers-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_errno("cannot write in " + destination_.string());
  path_ = name;
}

StagingFolder::~StagingFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::vector<std::string> StagingFolder::move_out(
    const std::function<bool(const std::string&)>& wanted) const {
  std::vector<std::string> files;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
      const std::string path = entry.path().lexically_relative(path_);
      const fs::file_status kind = entry.symlink_status();
      if (fs::is_regular_file(kind) && wanted(path)) files.push_back(path);
      if (!fs::is_directory(kind)) continue;
      fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add);
      if (wanted(path)) fs::create_directories(destination_ / path);
    }
    for (const std::string& path : files) move_file(path_ / path, destination_ / path);
  } catch (const fs::filesystem_error& failure) {
    throw Error("cannot write " + failure.path1().string() + ": " + failure.code().message());
  }
  return files;
}

}  // namespace blomers::dispatch
