// A scheduler inside this process, whose pool is this machine, for those who have set nothing up.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/file.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::dispatch {

/// Each submission has a state folder of its own, where later commands find its jobs by name.
class PrivateScheduler {
 public:
  /// The state folders that submissions with this digest have had.
  static std::vector<std::filesystem::path> folders_for(const std::string& digest);
  /// Where the `number`th of several identical submissions keeps its state, counting from 1.
  static std::filesystem::path folder_for(const std::string& digest, int number);
  /// Starts the one of this folder. Nothing if another process keeps it for longer than a reader would.
  static std::optional<PrivateScheduler> start_in(const std::filesystem::path& folder);
  /// Joins or starts the one that last had a job of this name, if any had.
  static std::optional<PrivateScheduler> for_job(const std::string& name);

  PrivateScheduler(PrivateScheduler&& other) noexcept;
  ~PrivateScheduler();

  void note_jobs(const std::vector<std::string>& names) const;
  wire::Endpoint socket() const;
  /// False if it runs in another process, which then also dispatches.
  bool ours() const { return running_ != nullptr; }
  /// Starts it in this process, unless another has it. Throws an Error if another is quicker.
  void start_if_free();

 private:
  struct Running;

  explicit PrivateScheduler(const std::filesystem::path& folder);

  FileDescriptor handle_;
  std::filesystem::path folder_;
  std::unique_ptr<Running> running_;
};

}  // namespace blomers::dispatch
