// The records of attempts, in one append-only file for each job.
#pragma once

#include <sys/types.h>

#include <map>
#include <set>
#include <unordered_map>

#include "core/file.hpp"
#include "dispatch/engines/spool.hpp"
#include "dispatch/supervisor/records/record.hpp"

namespace blomers::dispatch {

/// One line of a journal: "NAME FINGERPRINT SUPERVISOR BOOT STATUS". An attempt's last line counts.
struct JournalLine {
  std::string name;  ///< "7", or "7.pre"
  std::string fingerprint;
  std::int64_t supervisor = 0;  ///< the byte of the spool's file "supervisors" that its writer has locked
  std::string boot;
  orders::Status status;
};

std::string format_journal_line(const JournalLine& line);
std::optional<JournalLine> parse_journal_line(std::string_view text);

/// Several supervisors may share it: a line is added under a lock, after reading what the others added.
class Journal {
 public:
  /// `spool` must outlive it.
  explicit Journal(const Spool& spool);

  // These two throw SpoolFull or an Error.
  std::optional<Record> find(const orders::Order& order);
  /// Records that the attempt is ours. False if it has a record already, unless that is orphaned.
  bool claim(const orders::Order& order, const orders::Status& status);

  /// Records the end of one that we have claimed. On a full disk it is kept for `flush`.
  void finish(const orders::Order& order, const orders::Status& status);
  /// Whether all ends are written.
  bool flush();
  bool is_flushed() const { return unwritten_.empty(); }
  /// Frees the memory that the job takes.
  void close(const std::string& job_folder) { files_.erase(job_folder); }

 private:
  struct File {
    FileDescriptor descriptor;
    ino_t inode = 0;
    off_t indexed = 0;                                  ///< up to the end of its last whole line
    std::unordered_map<std::string, off_t> last_lines;  ///< by name
  };

  File& open(const std::string& job_folder);
  static void read_new_lines(File& file);
  std::optional<Record> find_in(File& file, const orders::Order& order);
  void append(const std::string& job_folder, File& file, const JournalLine& line);
  JournalLine line_for(const orders::Order& order, const orders::Status& status) const;
  void hold_liveness_lock();
  bool is_alive(std::int64_t supervisor);

  const Spool& spool_;
  std::int64_t number_;
  FileDescriptor liveness_;
  std::map<std::string, File> files_;             ///< by job's folder
  std::set<std::string> unfinished_;              ///< the stems that we have claimed
  std::map<std::string, JournalLine> unwritten_;  ///< by stem
};

}  // namespace blomers::dispatch
