#include "subagents/storage/file_systems.hpp"

namespace blomers::subagents::kernel {

FileSystems::FileSystems(const std::filesystem::path& root, const std::filesystem::path& work_folder)
    : root_(root), work_folder_(work_folder), changes_(open_to_read((root / "proc/self/mountinfo").c_str())) {
  if (!is_live(changes_)) changes_ = {};
  std::error_code failure;
  const std::filesystem::path resolved = root == "/" ? weakly_canonical(work_folder, failure) : work_folder;
  if (!failure) work_folder_ = resolved;
}

void FileSystems::read_table() {
  std::vector<Mount> mounts;
  for (const char* table : {"proc/self/mountinfo", "proc/1/mountinfo", "proc/self/mounts", "proc/mounts"}) {
    if (mounts.empty()) mounts = parse_mounts(read_once(root_ / table));
  }
  has_table_ = !mounts.empty();
  known_.clear();
  for (Volume& volume : choose_volumes(mounts, work_folder_)) {
    std::string path = root_ / std::filesystem::path(volume.point).relative_path();
    known_.push_back({std::move(volume), std::move(path)});
  }
  remote_refresh_.request();
}

void FileSystems::read_remote_space() {
  std::vector<RemoteSpace::Request> requests;
  for (const Known& known : known_) {
    if (!known.volume.server.empty()) requests.push_back({known.volume.id, known.path, known.volume.server});
  }
  const std::vector<Space> answers = remote_.ask(requests);
  auto answer = answers.begin();
  for (Known& known : known_) {
    if (!known.volume.server.empty()) known.space = *answer++;
  }
}

std::vector<reports::FileSystem> FileSystems::measure(Instant now) {
  if (table_refresh_.due(now) || !changes_) read_table();
  if (remote_refresh_.due(now)) read_remote_space();

  std::vector<reports::FileSystem> file_systems;
  file_systems.reserve(known_.size());
  for (const Known& known : known_) {
    const Space space = known.volume.server.empty() ? read_space(known.path) : known.space;
    if (space.total == Bytes{0}) continue;  // a pseudo file system of a type that we do not know
    reports::FileSystem& file_system = file_systems.emplace_back(known.volume.description);
    file_system.status = space.status;
    file_system.total = space.total;
    file_system.available = space.available;
    file_system.used = space.used;
    file_system.inodes = space.inodes;
    file_system.inodes_available = space.inodes_available;
  }
  return file_systems;
}

}  // namespace blomers::subagents::kernel
