// Where a job's tasks run on a remote node, if they work on copies or the node lacks the job's own folder.
#pragma once

#include <filesystem>

#include "dispatch/engines/spool.hpp"
#include "dispatch/supervisor/messages.hpp"

namespace blomers::dispatch {

class WorkFolder {
 public:
  WorkFolder(const Spool& spool, const std::string& job_folder) : path_(spool.root() / job_folder / "work") {}

  static bool is_needed_by(const Start& start);

  /// Makes the folder that the task runs in. Throws SpoolFull or an Error.
  std::filesystem::path prepare(const Spool& spool, const orders::Order& order) const;
  /// Call it when a task starts or ends here: the folder may then hold files that no dispatcher has seen.
  void note_use() const;
  bool has_files() const;
  /// Removes it if its last use is still this one. Slow for a large folder.
  void remove_unless_used_since(const std::string& last_use) const;

 private:
  std::string last_use_path() const { return path_.native() + ".last"; }

  std::filesystem::path path_;
};

}  // namespace blomers::dispatch
