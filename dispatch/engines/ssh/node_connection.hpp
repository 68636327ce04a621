// The attempts on one remote node, and their files, over one SSH connection that stays open.
#pragma once

#include <map>

#include "dispatch/engines/spool.hpp"
#include "dispatch/engines/ssh/file_transfer.hpp"
#include "dispatch/engines/supervised/supervised_engine.hpp"

namespace blomers::dispatch {

class NodeConnection final : public SupervisedEngine {
 public:
  /// `spool` is ours, and must outlive it.
  NodeConnection(wire::EventLoop& loop, Route route, const Spool& spool, ClaimFunction claim,
                 const SshSettings& settings);

 private:
  /// What is known of a job's work folder on the node.
  struct WorkFolderState {
    bool unchecked = false;  ///< a task has ended there since its files were last compared with ours
    std::string last_use;    ///< set if all of its files were safely here at that use
    std::string last_remark;
  };

  Spawn relay_command() override;
  std::string greeting() const override;
  void on_ready(const Ready& ready) override;
  std::string encode(const Request& request) const override;
  Start start_request(const Attempt& attempt) const override;
  Release release_request(const std::string& job_folder) override;
  Status failure_to_connect(const Order& order, const std::string& cause) const override;
  void prepare(Attempt& attempt) override;
  void progress(const Attempt& attempt, const Status& status) override;

  // These follow each other.
  void collect(Attempt& attempt, const Status& ended) override;
  void collect_outputs(Attempt& attempt, Status status);
  void collect_new_files(Attempt& attempt, Status status);

  void save_short_logs(const Attempt& attempt) const;
  bool try_again_after_failure(Attempt& attempt);
  bool is_last_of_its_job(const Attempt& attempt) const;
  std::string work_folder_for_people(const std::string& job_folder) const;

  Route route_;
  const Spool& spool_;
  FileTransfer transfer_;
  Ready node_;
  std::optional<Timestamp> spool_replaced_;  ///< when the node's was last found to be another
  std::map<std::string, WorkFolderState> work_folders_;
};

}  // namespace blomers::dispatch
