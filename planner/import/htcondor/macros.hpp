// The macros of an HTCondor submit description. Its commands are macros too, whose names HTCondor knows.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "planner/import/htcondor/condor_files.hpp"

namespace blomers::foreign {

/// Names ignore letter case, and "+Name" is "My.Name".
class Macros {
 public:
  explicit Macros(CondorFiles& files) : files_(files) {}

  /// A user's macro. If its text refers to itself, that stands for its earlier text.
  void define(std::string_view name, std::string_view text, const Location& where);

  /// A macro that we provide, and that nothing need use.
  void provide(std::string_view name, std::string text);

  /// The expanded text; empty if there is none. The macro then counts as used.
  std::string take(std::string_view name);
  std::string expand(std::string_view text, const Location& where) { return expand(text, where, 0); }

  /// Where a macro that has text was defined.
  const Location& where(std::string_view name) const;

  /// Notes each macro of the user's that neither we nor another macro used.
  void note_unused() const;

 private:
  struct Macro {
    std::string name;  ///< as written
    std::string text;
    Location where;
    bool used = false;
  };

  std::string expand(std::string_view text, const Location& where, int depth);
  std::optional<std::string> look_up(std::string_view name, int depth);

  /// The value of `$function(inside)`, unless that is not supported.
  std::optional<std::string> call(std::string_view function, std::string_view inside, const Location& where,
                                  int depth);
  std::optional<std::string> job_attribute(std::string_view inside, int depth);

  CondorFiles& files_;
  std::map<std::string, Macro> macros_;
};

}  // namespace blomers::foreign
