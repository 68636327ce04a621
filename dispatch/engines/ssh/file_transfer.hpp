// Copies files to and from one node, one transfer at a time, and remembers which are there.
#pragma once

#include <deque>
#include <filesystem>
#include <map>

#include "dispatch/engines/child.hpp"
#include "dispatch/engines/ssh/route.hpp"
#include "protocol/orders/order.hpp"

namespace blomers::dispatch {

class FileTransfer {
 public:
  /// Gets the cause of a failure, or nothing. It may be called at once.
  using Done = std::function<void(const std::string& failure)>;

  FileTransfer(wire::EventLoop& loop, Route route) : loop_(loop), route_(std::move(route)) {}
  ~FileTransfer();

  /// Copies to the node what the task reads, unless it is there and has not changed here since.
  void deliver_inputs(const orders::Order& order, Done done);
  void collect_outputs(const orders::Order& order, Done done);
  void collect_logs(const orders::Order& order, const std::filesystem::path& spool, Done done);
  /// Whether anything was copied for the job.
  bool forget(const std::string& job_folder) { return present_.erase(job_folder) > 0; }

 private:
  using Paths = std::vector<std::string>;
  struct Transfer {
    std::function<std::string()> pipeline;  ///< made when its turn comes; empty if nothing is left to do
    Done done;
  };

  Paths missing(const orders::Order& order) const;
  void note(const orders::Order& order, const Paths& paths);
  std::string fetch_pipeline(const std::string& from, const std::filesystem::path& to,
                             const Paths& paths) const;
  void enqueue(Transfer transfer);
  void start_next();
  void finish(const std::string& failure);

  wire::EventLoop& loop_;
  Route route_;
  std::deque<Transfer> queue_;
  std::optional<Child> process_;
  std::map<std::string, std::map<std::string, std::string>> present_;  ///< by job and path: size and time
};

}  // namespace blomers::dispatch
