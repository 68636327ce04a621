#include "dispatch/engines/slurm/slurm_commands.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/error.hpp"
#include "dispatch/engines/slurm/real_slurm.hpp"

namespace blomers::dispatch {

SlurmCommands::SlurmCommands(wire::EventLoop& loop) : loop_(loop), prefix_{"env"} {
  constexpr std::array<std::string_view, 5> unwanted{"SQUEUE_", "SINFO_", "SCANCEL_",
                                                     "SBATCH_WAIT=", "SBATCH_ARRAY_INX="};
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view entry = *each;
    if (std::ranges::any_of(unwanted, [&](std::string_view start) { return entry.starts_with(start); }))
      prefix_.insert(prefix_.end(), {"-u", std::string(entry.substr(0, entry.find('=')))});
  }
  prefix_.push_back(real_slurm_path());
}

void SlurmCommands::run(const std::vector<std::string>& words, const std::string& input, const Done& done) {
  Spawn command{prefix_};
  command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  const auto child = children_.emplace(children_.end());
  const auto output = std::make_shared<std::string>();
  const auto exited = [this, child, output, done](int status, const std::string& errors) {
    children_.erase(child);
    if (done) done({status, std::move(*output), errors});
  };
  try {
    child->emplace(loop_, std::move(command),
                   Child::Events{[output](std::string_view line) { output->append(line) += '\n'; }, exited});
    (*child)->send_last(input);
  } catch (const Error& failure) {
    constexpr int cannot_run = 126;
    exited(cannot_run, failure.what());
  }
}

}  // namespace blomers::dispatch
