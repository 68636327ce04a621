#include "dispatch/supervisor/work_folder.hpp"

#include <unistd.h>

#include <fstream>

#include "core/process/system.hpp"

namespace blomers::dispatch {

namespace fs = std::filesystem;

bool WorkFolder::is_needed_by(const Start& start) {
  return start.remote && (start.order.staged || ::access((start.folder + "/.").c_str(), F_OK) != 0);
}

fs::path WorkFolder::prepare(const Spool& spool, const orders::Order& order) const {
  fs::path folder = path_ / order.execution.directory;
  std::error_code failure;
  fs::create_directories(folder, failure);
  errno = failure.value();
  if (failure) spool.fail_write(folder);
  return folder;
}

void WorkFolder::note_use() const {
  // On a full disk this leaves the file empty, which matches no earlier use either.
  std::ofstream(last_use_path()) << random_token(8) << '\n';
}

bool WorkFolder::has_files() const {
  std::error_code failure;
  return !fs::is_empty(path_, failure) && !failure;
}

void WorkFolder::remove_unless_used_since(const std::string& last_use) const {
  std::string current;
  std::ifstream(last_use_path()) >> current;
  if (current.empty() || current != last_use) return;
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  fs::remove(last_use_path(), ignored);
}

}  // namespace blomers::dispatch
