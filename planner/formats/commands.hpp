// The shell text that runs a program with its words kept apart, or a task's stored script.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "planner/model/execution.hpp"

namespace blomers::formats {

/// The largest stored script, as in Slurm.
constexpr Bytes max_script_size = mebibytes(4);

/// In a word, "{X}" stands for the value of the sweep's parameter X. All else is passed on unchanged.
std::string program_command(std::span<const std::string> words, std::span<const model::Parameter> sweep = {});

/// Runs $BLOMERS_SCRIPT under the interpreter of `script`'s "#!" line, or else under `shell`. It names the
/// interpreter itself, since the spool may be on a disk from which nothing can be executed.
std::string script_command(std::string_view script, std::span<const std::string> arguments,
                           std::span<const model::Parameter> sweep = {}, std::string_view shell = "");

}  // namespace blomers::formats
