// The files of one HTCondor workflow, as lines, each read once.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "planner/import/workflow/import_context.hpp"
#include "planner/import/workflow/notes.hpp"

namespace blomers::foreign {

/// Trimmed, and joined with those that a backslash continues it on. Never blank or a comment.
struct Line {
  std::string text;
  Location where;
};

using Lines = std::vector<Line>;

/// Refuses control characters.
Lines lines_of(std::string_view text, const std::string& file);

/// Takes the first word off `text`, and the space after it.
std::string_view take_word(std::string_view& text, std::string_view separators = " \t");

class CondorFiles {
 public:
  /// How deep files may include one another, and macros refer to one another.
  static constexpr int max_depth = 32;

  /// `file` is the one that the user named. The others must outlive this.
  CondorFiles(const std::string& file, const ImportContext& context, Notes& notes)
      : beside_(std::filesystem::path(file).parent_path()), context_(context), notes_(notes) {}

  /// `named` is the place that names the file. The lines live as long as this object.
  const Lines& open(const std::filesystem::path& path, const Location& named);
  std::vector<std::string> matching(const std::string& pattern, const std::filesystem::path& folder) const;
  std::optional<std::string> variable(const std::string& name) const { return context_.variable(name); }

  /// What paths count from: the current folder, as in HTCondor, unless the first file that was opened is
  /// not there. Then it is the folder of the user's file.
  std::filesystem::path base() const { return base_.value_or(""); }

  /// Counts text that was worked through, so that files that multiply one another are refused in time.
  void spend(std::size_t bytes, const Location& where);

  Notes& notes() const { return notes_; }

 private:
  std::filesystem::path beside_;
  std::optional<std::filesystem::path> base_;
  const ImportContext& context_;
  Notes& notes_;
  std::map<std::string, Lines> opened_;
  std::int64_t spent_ = 0;
};

}  // namespace blomers::foreign
