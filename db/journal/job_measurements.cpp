// The part of the journal that keeps what has been measured of a job's tasks.
#include "core/text.hpp"
#include "db/journal/job_journal.hpp"

namespace blomers::db {

void JobJournal::record_input_sizes(std::int64_t job, const std::string& task,
                                    const std::vector<Bytes>& sizes) {
  std::string text;
  for (const Bytes size : sizes) text.append(std::to_string(size.count)) += ' ';
  database_.run("REPLACE INTO input_sizes VALUES (?, ?, ?)", job, task, text);
}

std::map<std::string, std::vector<Bytes>> JobJournal::input_sizes(std::int64_t job) const {
  std::map<std::string, std::vector<Bytes>> tasks;
  for (Statement row = database_.query("SELECT task, sizes FROM input_sizes WHERE job = ?", job);
       row.next();) {
    std::vector<Bytes>& sizes = tasks[row.text(0)];
    const std::string text = row.text(1);
    for (const std::string_view size : split(text))
      sizes.push_back({parse_number<std::int64_t>(size).value_or(0)});
  }
  return tasks;
}

void JobJournal::record_memory_overrun(std::int64_t job, const MemoryOverrun& overrun) {
  database_.run(
      "INSERT INTO memory_overruns SELECT id, ?2, ?3, ?4 FROM jobs WHERE id = ?1 "
      "ON CONFLICT DO UPDATE SET asked = ?3, peak = max(peak, ?4)",
      job, overrun.task, overrun.asked.count, overrun.peak.count);
}

std::vector<MemoryOverrun> JobJournal::memory_overruns(std::int64_t job, int count) const {
  std::vector<MemoryOverrun> overruns;
  for (Statement row = database_.query("SELECT task, asked, peak FROM memory_overruns WHERE job = ? ORDER BY "
                                       "peak - asked DESC, task LIMIT ?",
                                       job, count);
       row.next();)
    overruns.push_back({row.text(0), {row.integer(1)}, {row.integer(2)}});
  return overruns;
}

}  // namespace blomers::db
