#include "dispatch/engines/slurm/real_slurm.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "core/text.hpp"

namespace blomers::dispatch {

std::string real_slurm_path() {
  const char* const path = std::getenv("PATH");
  std::vector<std::string_view> folders = split(path != nullptr ? path : "/usr/bin:/bin", ":");
  std::erase_if(folders, [](std::string_view folder) {
    std::error_code unseen;
    return std::filesystem::canonical(std::filesystem::path(folder) / "sbatch", unseen).filename() ==
           "blomers";
  });
  return fmt::format("PATH={}", fmt::join(folders, ":"));
}

}  // namespace blomers::dispatch
