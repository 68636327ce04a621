// The macros of an HTCondor submit description. Its commands are macros too, whose names HTCondor knows.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "planner/import/htcondor/classad.hpp"
#include "planner/import/htcondor/condor_files.hpp"

namespace blomers::foreign {

/// The units of requests with no suffix, in bytes.
constexpr double memory_unit = 0x1p20;
constexpr double disk_unit = 0x1p10;

/// Names ignore letter case, and "+Name" is "My.Name".
class Macros {
 public:
  /// `folder` is where the description is submitted from, within the workflow's.
  Macros(CondorFiles& files, std::filesystem::path folder) : files_(files), folder_(std::move(folder)) {}

  /// A user's macro. If its text refers to itself, that stands for its earlier text.
  void define(std::string_view name, std::string_view text, const Location& where);

  /// A macro that we provide, and that nothing need use.
  void provide(std::string_view name, std::string text);

  /// The expanded text of a command, under any of its names; empty if there is none. It then counts as used.
  std::string take(std::string_view command);
  bool has_text(std::string_view name) { return !look_up(name).value_or("").empty(); }
  /// Where a command that has text was defined.
  const Location& where(std::string_view command) const;
  std::string expand(std::string_view text, const Location& where);

  /// A command's number or expression, in units of `unit` bytes, or with no `unit` as a count. Nothing if it
  /// is not set; nor, with a note that ends in `consequence`, if only a running task could tell.
  std::optional<double> amount(std::string_view command, std::string_view consequence, double unit = 1);
  /// An expression whose macros are expanded. It may name the job's attributes.
  classad::Value evaluate(std::string_view text, const Location& where);

  /// Whether, since the last call, something was worked out that holds only for the first of several copies.
  bool take_dependence_on_process() { return std::exchange(depends_on_process_, false); }

  /// Notes each macro of the user's that neither we nor another macro used.
  void note_unused() const;

 private:
  struct Macro {
    std::string name;  ///< as written
    std::string text;
    Location where;
    bool used = false;
  };

  std::string key_of_command(std::string_view command) const;
  std::optional<std::string> look_up(std::string_view name);
  /// The text of the macro of that name, or else the name itself.
  std::string operand(std::string_view name);
  /// Gives run-time numbers the values that they have in the first try of the first copy.
  std::string without_runtime_numbers(std::string_view text, const Location& where);
  classad::Value attribute(std::string name);
  classad::Value quantity(std::string_view command, double unit);

  // The values of `$function(inside)`, in macro_functions.cpp. Nothing leaves the text as it is.

  std::optional<std::string> call(std::string_view function, std::string_view inside, const Location& where);
  std::optional<std::string> substitute(std::string_view inside, const Location& where);
  std::optional<std::string> substitute_attribute(std::string_view inside, const Location& where);
  std::string variable(std::string_view inside, const Location& where);
  std::string convert(std::string_view function, std::string_view inside, const Location& where);
  std::string pick(std::string_view function, std::string_view inside, const Location& where);
  std::int64_t integer(std::string_view name, const Location& where);

  CondorFiles& files_;
  std::filesystem::path folder_;
  std::map<std::string, Macro> macros_;
  std::set<std::string> being_evaluated_;  ///< attributes
  int depth_ = 0;
  bool depends_on_process_ = false;
};

}  // namespace blomers::foreign
