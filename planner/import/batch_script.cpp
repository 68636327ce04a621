#include "planner/import/batch_script.hpp"

#include <pwd.h>
#include <unistd.h>

#include <filesystem>

#include "core/json.hpp"
#include "core/process/system.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/import/environment.hpp"
#include "planner/slurm/directives.hpp"

namespace blomers::foreign {
namespace {

/// Beside this program's folder: as it is installed, or as it is built.
std::string slurm_commands_folder() {
  std::error_code unseen;
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe", unseen).parent_path().parent_path();
  for (const char* const folder : {"lib/blomers/slurm/bin", "slurm/bin"}) {
    if (std::filesystem::equivalent(prefix / folder / "srun", prefix / "bin/blomers", unseen))
      return prefix / folder;
  }
  return "";
}

}  // namespace

slurm::Submitter process_submitter() {
  const passwd* const account = ::getpwuid(::getuid());
  return {.now = system_clock().utc(),
          .user = account != nullptr ? account->pw_name : std::to_string(::getuid()),
          .host = host_name(),
          .directory = std::filesystem::current_path(),
          .uid = static_cast<int>(::getuid()),
          .gid = static_cast<int>(::getgid()),
          .umask = process_umask(),
          .variables = portable_environment(),
          .commands_folder = slurm_commands_folder()};
}

Import read_batch_script(const slurm::Script& script, const slurm::Submitter& submitter) {
  slurm::Options options = slurm::script_options(script.text, script.file, submitter.variables);
  try {
    // Read back, so that it is held to the rules of every other job.
    const model::Job job = slurm::batch_job(
        {script.text, script.file == "-" ? "" : script.file, script.arguments}, options, submitter);
    return {{formats::job_from_json(formats::job_to_json(job))}, options.warnings()};
  } catch (const InputError& error) {
    const std::string& file = error.where().file;
    if (file == script.file || file.starts_with('$')) throw;
    throw InputError({script.file}, error.cause());
  }
}

}  // namespace blomers::foreign
