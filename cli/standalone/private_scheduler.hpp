// A scheduler inside this process, whose pool is this machine, for those who have set nothing up.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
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
  /// Joins or starts the one that last had a job of this name, or that has the job with this `full_id`.
  static std::optional<PrivateScheduler> for_job(const std::string& name);
  /// Joins or starts the one that lasts from command to command, for jobs that know each other by ID.
  static PrivateScheduler of_this_machine();

  PrivateScheduler(PrivateScheduler&& other) noexcept;
  ~PrivateScheduler();

  void note_jobs(const std::vector<std::string>& names) const;
  /// "1@3fa9c2": each private scheduler counts its own IDs, so this also names the scheduler.
  std::string full_id(std::int64_t id) const;
  /// The reverse; nothing if `text` is no full ID of this scheduler's.
  std::optional<std::int64_t> id_in(std::string_view text) const;
  /// Whether `for_job` would find this scheduler by the name.
  bool has_latest(const std::string& name) const;

  wire::Endpoint socket() const;
  /// False if it runs in another process, which then also dispatches.
  bool ours() const { return running_ != nullptr; }
  /// Starts it in this process, unless another has it. Throws an Error if another is quicker.
  void start_if_free();

 private:
  struct Running;

  explicit PrivateScheduler(const std::filesystem::path& folder);

  std::string suffix_;  ///< of its full IDs
  FileDescriptor handle_;
  std::filesystem::path folder_;
  std::unique_ptr<Running> running_;
};

}  // namespace blomers::dispatch
