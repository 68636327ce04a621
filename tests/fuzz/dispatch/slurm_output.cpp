// Whatever Slurm's commands print is skipped or understood, and leads to a request.
#include <cstdint>

#include "dispatch/engines/slurm/batch_job.hpp"
#include "dispatch/engines/slurm/batch_request.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const auto& [name, job] : dispatch::parse_batch_jobs(text)) {
    if (!job.can_never_start()) job.verdict();
  }
  const dispatch::SlurmCluster cluster = dispatch::parse_slurm_cluster(text);
  const dispatch::SlurmOptions options(dispatch::SlurmSettings{});
  const orders::Order order{.nodes = {"n1"}, .estimate = Seconds{60}};
  if (!find_obstacle(order, options, cluster)) sbatch_command(order, options, cluster);
  return 0;
}
