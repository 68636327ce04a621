// What a shell may offer for the word that is being typed.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/arguments/outline.hpp"

namespace blomers {

struct Completion {
  std::string word;
  std::string help;
};

/// `words` follow the program's name, and the last is the unfinished one, which may be empty. Where
/// there is no completion, as for most values, the shell offers files.
std::vector<Completion> complete(const Outline& program, std::span<const std::string> words);

}  // namespace blomers
