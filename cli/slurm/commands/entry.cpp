#include "cli/slurm/commands/entry.hpp"

#include <cstdio>
#include <map>

#include "cli/slurm/invocation.hpp"
#include "planner/slurm/submitter.hpp"

namespace blomers::slurm {

std::optional<int> run_by_name(int argc, char** argv) {
  if (argc < 1) return std::nullopt;
  const std::map<std::string, int (*)(Invocation&)> commands{
      {"sacct", sacct},       {"sacctmgr", sacctmgr}, {"sbatch", sbatch}, {"scancel", scancel},
      {"scontrol", scontrol}, {"sinfo", sinfo},       {"squeue", squeue}, {"srun", srun}};
  const auto command = commands.find(std::filesystem::path(argv[0]).filename());
  if (command == commands.end()) return std::nullopt;
  Invocation call(command->first, {argv + 1, argv + argc});
  try {
    const int status = command->second(call);
    if (std::fflush(stdout) != 0) throw_errno("cannot write the result");
    return status;
  } catch (const Rejection& error) {
    call.report_error(error.what());
  } catch (const InputError& error) {
    call.report_error(error.what());
    constexpr int bad_option = 255;
    if (command->first == "sbatch" || command->first == "srun") return bad_option;
  } catch (const std::exception& error) {
    call.report_error(error.what());
  }
  return 1;
}

}  // namespace blomers::slurm
