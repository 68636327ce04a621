// Which files of a job's work folder on a node are copies of ours, and which may come back.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace blomers::dispatch {

struct FileVersion {
  std::int64_t size = 0;
  std::int64_t seconds = 0;      ///< of its last change
  std::int64_t nanoseconds = 0;  ///< tar drops these

  /// rsync's "quick check".
  bool looks_like(const FileVersion& other) const { return size == other.size && seconds == other.seconds; }
  friend bool operator==(const FileVersion&, const FileVersion&) = default;
};

/// Nothing if there is no such file.
std::optional<FileVersion> version_of(const std::filesystem::path& path);

struct Listing {
  std::string last_use;
  std::int64_t time = 0;                     ///< by the node's clock
  std::map<std::string, FileVersion> files;  ///< by path within the work folder
};

/// The shell text that lists the work folder `folder`, which is a shell expression.
std::string listing_script(const std::string& folder);
/// Reads what that printed. Throws an Error.
Listing parse_listing(std::string_view text);

/// Paths are relative to the job's own folder here, and to its work folder there.
class NodeCopies {
 public:
  enum class Action { nothing, fetch, keep_there };

  /// Whether the node has this version of our file.
  bool has(const std::string& path, const FileVersion& ours) const;
  void note_sent(const std::string& path, const FileVersion& ours) { copies_[path] = {ours}; }
  /// `settled` is false if it may have changed again within the second in which it was listed.
  void note_fetched(const std::string& path, const FileVersion& ours, bool settled);
  void doubt_all();

  /// For a file on the node that no task has named. It never replaces one that the user made or changed.
  Action action_for(const std::string& path, const FileVersion& theirs,
                    const std::optional<FileVersion>& ours) const;

 private:
  struct Copy {
    FileVersion ours;  ///< when it was copied
    bool fetched = false;
    bool settled = true;
    bool doubted = false;  ///< the node may no longer have it
  };

  std::map<std::string, Copy> copies_;
};

/// Whether `path` is the file `pattern`, lies in that folder, or does either with `pattern` as a glob.
bool matches_pattern(const std::string& pattern, const std::string& path);

}  // namespace blomers::dispatch
