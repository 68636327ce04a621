// The files of one HTCondor workflow, as lines, each read once, and the environment that it is read in.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "core/random.hpp"
#include "core/stable_hash.hpp"
#include "planner/import/workflow/import_context.hpp"
#include "planner/import/workflow/notes.hpp"

namespace blomers::foreign {

/// Trimmed, and joined with those that a backslash continues it on. Never blank.
struct Line {
  std::string text;
  Location where;
};

using Lines = std::vector<Line>;

enum class Comments { dropped, kept };

/// Refuses control characters.
Lines lines_of(std::string_view text, const std::string& file, Comments comments = Comments::dropped);

/// Takes the first word off `text`, and the space after it.
std::string_view take_word(std::string_view& text, std::string_view separators = " \t");

/// Of one more text, after those that gave `hash`.
std::uint64_t hash_of(std::string_view text, std::uint64_t hash = stable_hash(""));

/// A file or a list is not there, or is empty. That is no fault if an earlier node is still to write it.
class MissingInput : public InputError {
 public:
  using InputError::InputError;
};

/// A file takes input from a command. Only the dispatcher runs those, when the node is ready.
class CommandInput : public MissingInput {
 public:
  using MissingInput::MissingInput;
};

/// What a reading depended on.
struct Sources {
  std::uint64_t digest = 0;  ///< of the files and lists; 0 if there were none
  bool has_lists = false;
  std::map<std::string, std::string> variables;
};

class CondorFiles {
 public:
  /// How deep files may include one another, and macros refer to one another.
  static constexpr int max_depth = 32;

  /// `file` is the one that the user named. `context` and `notes` must outlive this.
  CondorFiles(const std::string& file, const ImportContext& context, Timestamp now, Notes& notes);

  // `named` is the place that names the input. The lines live as long as this object.

  /// Throws a MissingInput if there is no such file.
  const Lines& open(const std::filesystem::path& path, const Location& named);
  /// The same for a list of items, which has no comments, and may name files in any encoding.
  const Lines& open_list(const std::filesystem::path& path, const Location& named);
  const Lines& output_of(const std::string& command, const std::filesystem::path& folder,
                         const Location& named);
  bool exists(const std::filesystem::path& path);
  /// The names of folders end in "/".
  std::vector<std::string> matching(const std::string& pattern, const std::filesystem::path& folder);

  std::optional<std::string> variable(const std::string& name);
  /// Takes these values in place of the environment's.
  void assume_variables(std::map<std::string, std::string> values) { assumed_ = std::move(values); }
  /// Sets a variable for the rest of the reading, and for the job's tasks.
  void set_variable(const std::string& name, const std::string& value) { exported_[name] = value; }
  /// The variables that a list such as "PATH, PY*, !PYTHONHOME" chooses.
  std::map<std::string, std::string> variables_matching(const std::string& patterns) const;
  /// Gives those to the job's tasks.
  void export_variables(const std::string& patterns);
  const std::map<std::string, std::string>& exported() const { return exported_; }

  /// What has been read since the last call.
  Sources take_sources() { return std::exchange(sources_, {}); }

  /// What paths count from: the current folder, as in HTCondor, unless the first file that was found is
  /// only in the folder of the user's file.
  std::filesystem::path base() const { return base_.value_or(""); }
  std::filesystem::path absolute(const std::filesystem::path& path) const {
    return context_.folder / base() / path;
  }

  /// Counts text that was worked through, so that files that multiply one another are refused in time.
  void spend(std::size_t bytes, const Location& where);

  bool will_run() const { return context_.will_run; }
  Timestamp now() const { return now_; }
  Random& random() { return random_; }
  Notes& notes() const { return notes_; }

 private:
  struct Opened {
    Lines lines;
    std::uint64_t digest = 0;
  };

  const Lines& open(const std::filesystem::path& path, const Location& named, Comments comments);
  const Lines& use(const Opened& opened);
  static Opened parse(std::string_view text, const std::string& file, Comments comments);

  std::filesystem::path beside_;
  std::optional<std::filesystem::path> base_;
  const ImportContext& context_;
  Timestamp now_;
  Random random_;
  Notes& notes_;
  std::map<std::pair<std::string, Comments>, Opened> opened_;
  std::map<std::string, Opened> outputs_;
  std::map<std::string, std::string> exported_;
  std::map<std::string, std::string> assumed_;
  std::set<std::string> exported_patterns_;
  Sources sources_;
  std::int64_t spent_ = 0;
};

}  // namespace blomers::foreign
