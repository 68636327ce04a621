#include "subagents/service/state_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "core/process/system.hpp"
#include "core/text.hpp"

namespace blomers::agent {
namespace {

// Each claim is a lock on one byte of one file. A resource's byte follows these.
enum Claim : off_t { making_id, control_socket, first_resource };

bool lock_byte(const FileDescriptor& file, off_t byte, int command = F_OFD_SETLK, short type = F_WRLCK) {
  struct flock lock {
    .l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1
  };
  return fcntl(file.get(), command, &lock) == 0;
}

/// Makes the file anew if it is missing or holds `unwanted`.
std::string kept_node_id(const FileDescriptor& locks, const std::filesystem::path& file,
                         const std::string& unwanted = "") {
  lock_byte(locks, making_id, F_OFD_SETLKW);
  const std::shared_ptr<void> unlock(nullptr,
                                     [&](void*) { lock_byte(locks, making_id, F_OFD_SETLK, F_UNLCK); });
  const auto stored = [&] { return std::string(trim(read_file(file, kibibytes(1)))); };
  if (!std::filesystem::exists(file) || (!unwanted.empty() && stored() == unwanted))
    replace_file(file, random_token() + '\n');
  std::string id = stored();
  if (id.empty() || printable(id) != id) {
    throw Error(fmt::format("{} holds no ID; restore it, or delete it to become a new node", file.string()));
  }
  return id;
}

}  // namespace

StateFolder::StateFolder(const StartupSettings& startup) {
  const std::filesystem::path& folder = startup.state_folder;
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  locks_ = FileDescriptor(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!locks_) {
    throw Error(fmt::format("cannot use the state folder {}: {}; name another with --state-dir",
                            folder.string(), failure ? failure.message() : errno_text(errno)));
  }
  for (const reports::Resource resource : startup.resources) {
    if (!lock_byte(locks_, first_resource + static_cast<off_t>(resource))) {
      throw Error(
          fmt::format("another agent serves {} from the state folder {}; give each its own --state-dir",
                      name_of(resource), folder.string()));
    }
  }
  if (startup.id.empty()) id_file_ = folder / "node-id";
  node_id_ = id_file_.empty() ? startup.id : kept_node_id(locks_, id_file_);

  if (lock_byte(locks_, control_socket)) sockets_.push_back(folder / wire::control_socket_name);
  if (startup.resources.size() < reports::all_resources.size()) {
    sockets_.push_back(folder / fmt::format("{}.sock", name_of(startup.resources.front())));
  }
}

bool StateFolder::replace_node_id() {
  if (!id_file_.empty()) node_id_ = kept_node_id(locks_, id_file_, node_id_);
  return !id_file_.empty();
}

}  // namespace blomers::agent
