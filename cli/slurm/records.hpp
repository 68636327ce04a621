// The queue in Slurm's terms: a record for each job, or for each element of an array.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/client/batch/batch_queue.hpp"
#include "planner/slurm/identity.hpp"
#include "planner/slurm/options.hpp"

namespace blomers::slurm {

/// What the elements of an array share.
struct JobFacts {
  model::JobId id = 0;
  std::string name;
  std::string user;
  std::string directory;
  std::map<std::string, std::string, std::less<>> labels;
  int priority = 0;
  int nodes = 1;
  int cores = 1;  ///< on each node, as are the memory, the disk and the GPUs
  Bytes memory;
  Bytes disk;
  int gpus = 0;
  int max_running = 0;
  std::optional<Seconds> time_limit;
  Timestamp submitted;
  Timestamp eligible;
  std::optional<Timestamp> deadline;
  std::string folder;  ///< of its orders

  std::string label(std::string_view key, std::string_view otherwise = "") const;
  std::string partition() const { return label("partition", default_partition); }
};

struct Record {
  std::shared_ptr<const JobFacts> job;
  model::JobId id = 0;       ///< an element's own
  std::vector<int> indices;  ///< none for a job that is no array; several once pending elements are folded
  std::string state = "PENDING";
  std::string reason = "None";
  Words nodes;
  std::optional<Timestamp> start;  ///< as planned, while it is pending
  std::optional<Timestamp> end;
  Seconds elapsed{0};
  Seconds cpu{0};
  Bytes peak_memory;
  int exit = 0;
  int signal = 0;
  int restarts = 0;

  bool is_pending() const { return state == "PENDING"; }
  bool is_running() const { return state == "RUNNING" || state == "SUSPENDED" || state == "COMPLETING"; }
  bool has_ended() const { return !is_pending() && !is_running(); }
  std::optional<int> index() const {
    return indices.size() == 1 ? std::optional(indices.front()) : std::nullopt;
  }
  /// "4" or "4-9%2".
  std::string indices_text() const;
  /// "12", "12_4" or "12_[4-9%2]".
  std::string display_id() const;
  bool is_named_by(const JobReference& reference) const;
  /// "cpu=2,mem=4G,node=1".
  std::string resources_text() const;
  /// The absolute path for the label "output", "error" or "input".
  std::string stream_path(std::string_view stream) const;
};

/// Those of a result of jobs.status.
std::vector<Record> records_of(const Json& status);

/// Those that the references name, whether or not they have ended.
std::vector<Record> find_records(cli::BatchQueue& queue, const std::vector<JobReference>& references);

/// Those of jobs that are unfinished, or that ended after `since`. An empty `user` is everyone.
std::vector<Record> list_records(cli::BatchQueue& queue, const std::string& user,
                                 std::optional<Timestamp> since);

/// Joins the pending elements of each array into one record.
std::vector<Record> fold_pending(std::vector<Record> records);

/// "PD" for "PENDING".
std::string state_code(std::string_view state);
/// The long name, for either name in any letter case. Throws an InputError.
std::string parse_state(std::string_view text);

/// What a command's options ask for. An empty list allows all.
struct RecordFilter {
  /// From those of --user, --me, --name, --partition, --account, --qos, --nodelist and --state that are
  /// given.
  RecordFilter(const Options& options, cli::BatchQueue& queue);

  bool allows(const Record& record) const;
  bool is_empty() const;
  /// For the scheduler to narrow by; empty unless there is just one.
  std::string only_user() const { return users.size() == 1 ? users.front() : ""; }

  Words users;
  Words names;
  Words partitions;
  Words accounts;
  Words qos;
  Words nodes;
  Words states;
};

}  // namespace blomers::slurm
