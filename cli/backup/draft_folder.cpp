#include "cli/backup/draft_folder.hpp"

#include <sys/stat.h>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/process/system.hpp"

namespace blomers::cli {

DraftFolder::DraftFolder(const std::filesystem::path& beside)
    : path_(beside.string() + ".partial-" + random_token(4)) {
  if (::mkdir(path_.c_str(), 0700) != 0) throw_errno("cannot make " + path_.string());
}

DraftFolder::~DraftFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace blomers::cli
