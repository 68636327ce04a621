#include "cli/slurm/step_layout.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "cli/slurm/invocation.hpp"
#include "core/text.hpp"
#include "planner/slurm/ranges.hpp"
#include "planner/slurm/resources.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::slurm {
namespace {

/// Locked while a step chooses, so that two never hold a part each of what both need.
constexpr off_t choosing_byte = 0;

std::optional<int> count_in(const char* name) {
  const std::optional<int> count = parse_number<int>(variable(name));
  return count > 0 ? count : std::nullopt;
}

[[noreturn]] void refuse_step(std::string_view why) {
  throw Error(fmt::format("Unable to create step for job {}: {}", variable("SLURM_JOB_ID"), why));
}

}  // namespace

StepLayout::StepLayout(Options& options)
    : job_nodes_(expand_hosts(variable("SLURM_JOB_NODELIST"))),
      job_cores_(count_in("SLURM_CPUS_ON_NODE").value_or(1)) {
  const std::string gpus = variable("SLURM_JOB_GPUS");
  for (const std::string_view gpu : split(gpus, ",")) job_gpus_.emplace_back(gpu);
  choose_size(options);
  if (const std::string script = variable("BLOMERS_SCRIPT"); !script.empty())
    file_ =
        FileDescriptor(::open((script + ".steps").c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (write_all(file_.get(), "+")) id_ = static_cast<int>(::lseek(file_.get(), 0, SEEK_CUR)) - 1;
  // A step within a step would wait for itself.
  overlaps_ = options.has("overlap") || options.has("overcommit") || !variable("SLURM_OVERCOMMIT").empty() ||
              !variable("SLURM_OVERLAP").empty() || !variable("SLURM_STEP_ID").empty();
  const bool too_large =
      std::int64_t{spread_tasks(tasks_, node_count_).front()} * cores_per_task_ > job_cores_;
  if (too_large && !options.has("overcommit") && variable("SLURM_OVERCOMMIT").empty())
    refuse_step("More processors requested than permitted");
  if (gpus_ > std::ssize(job_gpus_)) refuse_step("Invalid generic resource (gres) specification");
  overlaps_ = overlaps_ || !lock(F_WRLCK, choosing_byte, 1, true);
  while (!try_to_place()) {
    lock(F_UNLCK, 0, 0);
    std::this_thread::sleep_for(Seconds{0.1});
    lock(F_WRLCK, choosing_byte, 1, true);
  }
  lock(F_UNLCK, choosing_byte, 1);
}

void StepLayout::choose_size(Options& options) {
  const Words named = options.read("nodelist", expand_hosts).value_or(Words());
  const Words excluded = options.read("exclude", expand_hosts).value_or(Words());
  const auto offset = [](std::string_view text) { return text == "0" ? 0 : parse_count(text); };
  const int relative = options.read("relative", offset).value_or(0);
  for (int at = relative; at < std::ssize(job_nodes_); ++at) {
    const std::string& node = job_nodes_[at];
    if ((named.empty() || std::ranges::count(named, node) > 0) && std::ranges::count(excluded, node) == 0)
      allowed_nodes_.push_back(node);
  }
  if (allowed_nodes_.empty() || allowed_nodes_.size() < named.size())
    refuse_step("Requested node configuration is not available");

  const int allowed = static_cast<int>(allowed_nodes_.size());
  const auto range = options.read("nodes", parse_node_range);
  if (range && range->first > allowed)
    throw Error(fmt::format("Only allocated {} nodes asked for {}", allowed, range->first));
  node_count_ = range ? std::min(range->second, allowed) : allowed;
  cores_per_task_ =
      options.read("cpus-per-task", parse_count).value_or(count_in("SRUN_CPUS_PER_TASK").value_or(1));
  const std::optional<int> per_node = options.read("ntasks-per-node tasks-per-node", parse_count);
  // On some of the job's nodes, it has their share of the job's tasks.
  const std::int64_t share =
      std::int64_t{count_in("SLURM_NTASKS").value_or(0)} * node_count_ / std::ssize(job_nodes_);
  const std::int64_t usual =
      per_node ? std::int64_t{*per_node} * node_count_ : std::max<std::int64_t>(share, node_count_);
  tasks_ = options.read("ntasks", parse_count)
               .value_or(static_cast<int>(std::min<std::int64_t>(usual, 1'000'000)));
  node_count_ = std::min(node_count_, per_node ? (tasks_ + *per_node - 1) / *per_node : tasks_);
  if (const std::string inherited = variable("SLURM_GPUS_PER_TASK");
      !inherited.empty() && !options.has("gpus gpus-per-node gpus-per-task gres"))
    options.add("gpus-per-task", inherited, {});
  gpus_ = gpus_per_node(options, node_count_, spread_tasks(tasks_, node_count_).front()).count;
}

bool StepLayout::try_to_place() {
  const std::vector<int> shares = spread_tasks(tasks_, node_count_);
  const int gpu_count = static_cast<int>(job_gpus_.size());
  nodes_.clear();
  for (const std::string& name : allowed_nodes_) {
    if (nodes_.size() == shares.size()) break;
    const int position = static_cast<int>(std::ranges::find(job_nodes_, name) - job_nodes_.begin());
    const int first_byte = 1 + position * (job_cores_ + gpu_count);
    const int tasks = shares[nodes_.size()];
    const int cores = overlaps_ ? 0 : tasks * cores_per_task_;
    const bool has_cores = std::ssize(take(first_byte, job_cores_, cores)) == cores;
    const std::vector<int> gpus = take(first_byte + job_cores_, gpu_count, gpus_);
    if (!has_cores || std::ssize(gpus) < gpus_) {
      lock(F_UNLCK, first_byte, job_cores_ + gpu_count);
      continue;
    }
    StepNode& node = nodes_.emplace_back(StepNode{name, tasks});
    // Only the GPUs of the job's first node are known by name.
    for (const int gpu : position == 0 ? gpus : std::vector<int>()) node.gpus.push_back(job_gpus_[gpu]);
  }
  return nodes_.size() == shares.size();
}

/// The positions of up to `wanted` bytes that it could lock, among `count`.
std::vector<int> StepLayout::take(int first_byte, int count, int wanted) const {
  std::vector<int> taken;
  for (int at = 0; at < count && std::ssize(taken) < wanted; ++at) {
    if (overlaps_ || lock(F_WRLCK, first_byte + at, 1)) taken.push_back(at);
  }
  return taken;
}

bool StepLayout::lock(short type, off_t start, off_t length, bool wait) const {
  struct flock range {};
  range.l_type = type;
  range.l_start = start;
  range.l_len = length;
  return ::fcntl(file_.get(), wait ? F_OFD_SETLKW : F_OFD_SETLK, &range) == 0;
}

}  // namespace blomers::slurm
