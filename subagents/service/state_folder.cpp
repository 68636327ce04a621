#include "subagents/service/state_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "core/text.hpp"
#include "core/token.hpp"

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

std::string kept_node_id(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) replace_file(file, random_token() + '\n');
  std::string id(trim(read_file(file, kibibytes(1))));
  if (id.empty() || printable(id) != id) {
    throw Error(fmt::format("{} holds no ID; restore it, or delete it to become a new node", file.string()));
  }
  return id;
}

}  // namespace

StateFolder::StateFolder(const Foundation& foundation) {
  const std::filesystem::path& folder = foundation.state_folder;
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  locks_ = FileDescriptor(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!locks_) {
    throw Error(fmt::format("cannot use the state folder {}: {}; name another with --state-dir",
                            folder.string(), failure ? failure.message() : errno_text(errno)));
  }
  for (const reports::Resource resource : foundation.resources) {
    if (!lock_byte(locks_, first_resource + static_cast<off_t>(resource))) {
      throw Error(
          fmt::format("another agent serves {} from the state folder {}; give each its own --state-dir",
                      name_of(resource), folder.string()));
    }
  }
  lock_byte(locks_, making_id, F_OFD_SETLKW);
  node_id_ = foundation.id.empty() ? kept_node_id(folder / "node-id") : foundation.id;
  lock_byte(locks_, making_id, F_OFD_SETLK, F_UNLCK);

  if (lock_byte(locks_, control_socket)) sockets_.push_back(folder / wire::control_socket_name);
  if (foundation.resources.size() < reports::all_resources.size()) {
    sockets_.push_back(folder / fmt::format("{}.sock", name_of(foundation.resources.front())));
  }
}

}  // namespace blomers::agent
