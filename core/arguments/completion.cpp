#include "core/arguments/completion.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace blomers {
namespace {

const Outline::Option* option_with_value(const Outline& command, const std::string& word) {
  const auto found = std::ranges::find_if(command.options, [&](const Outline::Option& option) {
    return !option.shape.empty() && std::ranges::count(option.names, word) > 0;
  });
  return found == command.options.end() ? nullptr : &*found;
}

/// A shape such as "1|2c" lists its values.
std::vector<Completion> values_of(const Outline::Option& option) {
  std::vector<Completion> values;
  if (option.shape.find('|') == std::string::npos) return values;
  for (const std::string_view value : split(option.shape, "|")) {
    if (to_lower(value) == value) values.push_back({std::string(value), ""});
  }
  return values;
}

std::vector<Completion> options_of(const Outline& command) {
  std::vector<Completion> options;
  options.reserve(command.options.size());
  for (const Outline::Option& option : command.options) options.push_back({option.names.back(), option.help});
  return options;
}

std::vector<Completion> commands_of(const Outline& parent) {
  std::vector<Completion> commands;
  commands.reserve(parent.commands.size());
  for (const Outline& command : parent.commands) commands.push_back({command.name, command.summary});
  return commands;
}

}  // namespace

std::vector<Completion> complete(const Outline& program, std::span<const std::string> words) {
  if (words.empty()) return commands_of(program);
  const Outline* command = &program;
  const Outline::Option* awaited = nullptr;
  for (const std::string& word : words.first(words.size() - 1)) {
    if (word == "--") return {};
    const auto inner = std::ranges::find(command->commands, word, &Outline::name);
    if (awaited == nullptr && inner != command->commands.end()) command = &*inner;
    awaited = awaited == nullptr ? option_with_value(*command, word) : nullptr;
  }

  const std::string& typed = words.back();
  const bool wants_option =
      typed.starts_with('-') || (command->commands.empty() && command->arguments.empty());
  std::vector<Completion> found = awaited != nullptr ? values_of(*awaited)
                                  : wants_option     ? options_of(*command)
                                                     : commands_of(*command);
  std::erase_if(found, [&](const Completion& completion) { return !completion.word.starts_with(typed); });
  return found;
}

}  // namespace blomers
