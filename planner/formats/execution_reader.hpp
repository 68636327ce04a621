// Reads the fields of a task that say how its command is run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "planner/formats/fields.hpp"
#include "planner/formats/sweeps.hpp"
#include "planner/model/execution.hpp"

namespace blomers::formats {

/// The variable that gives a task inside a loop its round.
constexpr std::string_view round_variable = "BLOMERS_ROUND";

/// The variable that gives each copy its line of a file of commands.
constexpr std::string_view command_variable = "BLOMERS_COMMAND";

// Parsers for `Fields::read`.
std::string parse_shell_text(std::string_view text);
std::string parse_variable_name(std::string_view text);

/// The shell text of the field or element `name`; empty if there is none.
std::string read_script(const Document& document, const Fields& task, std::string_view name);

model::Execution read_execution(const Document& document, const Fields& task);

/// The command, which is made from the task's arguments or script if it has none of its own.
std::string read_command(const Document& document, const Fields& task, const model::Execution& execution,
                         const std::vector<model::Parameter>& sweep);

/// Patterns of files are looked up in `folder`.
std::vector<model::Parameter> read_sweep(const Document& document, const Fields& task,
                                         const FileFinder& finder, const std::string& folder);

}  // namespace blomers::formats
