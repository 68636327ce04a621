// A DRMAA session: the jobs that it has submitted, and their ends until they are collected.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "cli/client/batch/batch_queue.hpp"
#include "cli/drmaa/job_state.hpp"
#include "cli/drmaa/job_template.hpp"

namespace blomers::drmaa {

/// Any thread may call it, and one that waits does not hold up the others. A job's ID is ours, as text.
class Session {
 public:
  /// `contact` is the scheduler's address, or empty for the usual one. `program` is the blomers command.
  Session(const std::string& contact, const std::filesystem::path& program);

  const std::string& contact() const { return contact_; }
  /// Makes every wait fail. The jobs go on.
  void close();

  /// One job for each index. If one is refused, those before it are cancelled.
  Words run(const JobTemplate& description, const std::vector<std::optional<int>>& indices);
  int state(const std::string& id);
  void control(const std::string& id, int action);
  /// Gives the ID and the state of a job that has ended, once.
  std::pair<std::string, JobState> wait(const std::string& id, std::optional<Seconds> timeout);
  void synchronize(const Words& ids, std::optional<Seconds> timeout, bool dispose);

 private:
  using Ids = std::set<model::JobId>;
  using Lock = std::unique_lock<std::mutex>;

  model::JobId known_id(const std::string& text) const;
  std::map<model::JobId, Json> fetch(const Ids& ids);
  void refresh(const Ids& ids);
  void poll_until(Lock& lock, const std::function<bool()>& is_done, std::optional<Seconds> timeout) const;
  void control_one(model::JobId id, const Json& job, int action);
  void collect(model::JobId id);

  std::mutex mutex_;
  CommandLine line_{"the contact", ""};
  cli::Session client_{line_.root()};
  std::optional<cli::BatchQueue> queue_;
  std::string contact_;
  Ids own_;  ///< submitted here, and not collected
  Ids collected_;
  Ids suspended_;
  std::map<model::JobId, JobState> ends_;
  bool closed_ = false;
};

}  // namespace blomers::drmaa
