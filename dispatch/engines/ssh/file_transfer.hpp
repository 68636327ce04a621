// Copies files to and from one node with tar, one transfer at a time, and remembers which are there.
#pragma once

#include <deque>
#include <filesystem>
#include <map>

#include "dispatch/engines/child.hpp"
#include "dispatch/engines/ssh/file_versions.hpp"
#include "dispatch/engines/ssh/route.hpp"
#include "protocol/orders/order.hpp"

namespace blomers::dispatch {

/// A file that comes back is unpacked aside and then renamed, so that it arrives whole or not at all, and
/// so that a node cannot send what was not asked for.
class FileTransfer {
 public:
  /// Gets the cause of a failure, or nothing. It may be called at once.
  using Done = std::function<void(const std::string& failure)>;

  struct NewFiles {
    std::string failure;
    std::vector<std::string> kept;  ///< they are only on the node
    std::string last_use;           ///< of the work folder, when it was listed
  };

  /// Unless it may `accept_new_files`, only those that a task names come back.
  FileTransfer(wire::EventLoop& loop, Route route, bool accept_new_files)
      : loop_(loop), route_(std::move(route)), accept_new_files_(accept_new_files) {}
  ~FileTransfer();

  /// Copies to the node what the task reads, unless it is there and has not changed here since.
  void deliver_inputs(const orders::Order& order, Done done);
  /// Copies back what there is of the files that the task writes, in place of ours.
  void collect_outputs(const orders::Order& order, Done done);
  /// Copies back the other files of the job's work folder, where that overwrites nothing of the user's.
  void collect_new_files(const orders::Order& order, std::function<void(const NewFiles&)> done);
  void collect_logs(const orders::Order& order, const std::filesystem::path& spool, Done done);

  void forget(const std::string& job_folder) { copies_.erase(job_folder); }
  /// Inputs will be sent again.
  void forget_all();

 private:
  using Paths = std::vector<std::string>;
  /// Whether to take a file that has arrived.
  using Filter = std::function<bool(const std::string& path)>;

  struct Transfer {
    std::function<std::string()> script;  ///< made when its turn comes; empty if nothing is left to do
    std::function<void(const std::string& failure, const std::string& output)> done;
  };
  struct Fetch {
    std::string from;  ///< a shell expression
    std::filesystem::path to;
    std::function<Paths()> patterns;
    Filter filter;
    std::function<void(const std::string& failure, const Paths& arrived)> done;
  };

  Paths missing_inputs(const orders::Order& order);
  void fetch_listed(const orders::Order& order, const Listing& listing,
                    std::function<void(const NewFiles&)> done);
  Transfer transfer_for(Fetch fetch) const;
  void enqueue(Transfer transfer);
  void start_next();
  void finish(const std::string& failure);

  wire::EventLoop& loop_;
  Route route_;
  bool accept_new_files_;
  std::deque<Transfer> queue_;
  std::optional<Child> process_;
  std::string output_;
  bool advancing_ = false;
  int listings_ = 0;                          ///< that are queued or under way, with their fetches
  std::map<std::string, NodeCopies> copies_;  ///< by job's folder
};

}  // namespace blomers::dispatch
