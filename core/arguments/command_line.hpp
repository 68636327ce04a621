// A program's commands and options, over CLI11, whose header is too slow to include elsewhere.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/error.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): the library's name
class App;
}

namespace blomers {

/// Declares the options of a program or of one of its subcommands. A cheap handle: copy it freely.
/// `names` is "--long" or "-s,--long"; `shape` is the value's name in the help, such as "FILE".
class Command {
 public:
  /// Takes an option's text. An InputError that it throws is reported under the option's name.
  using Reader = std::function<void(const std::string&)>;
  using Action = std::function<ExitStatus()>;

  Command subcommand(const std::string& name, const std::string& summary) const;

  const Command& flag(const std::string& names, bool& value, const std::string& help) const;
  const Command& option(const std::string& names, const std::string& shape, std::string& value,
                        const std::string& help) const;
  /// An option that may be given many times.
  const Command& option(const std::string& names, const std::string& shape, std::vector<std::string>& values,
                        const std::string& help) const;
  const Command& option(const std::string& names, const std::string& shape, Reader read,
                        const std::string& help) const;

  enum class Need { required, optional };
  const Command& argument(const std::string& name, std::string& value, const std::string& help,
                          Need need = Need::required) const;
  const Command& argument(const std::string& name, std::vector<std::string>& values, const std::string& help,
                          Need need = Need::required) const;

  /// Takes all the words after "--", as they are.
  const Command& trailing_words(std::vector<std::string>& words) const;

  /// Adds a line to the examples at the end of --help.
  const Command& example(const std::string& line) const;

  /// What to do when this is the command chosen. It must keep alive what the options write to.
  void action(Action act) const;

 private:
  friend class CommandLine;
  struct Shared;
  Command(CLI::App* app, Shared* shared) : app_(app), shared_(shared) {}

  CLI::App* app_;
  Shared* shared_;
};

class CommandLine {
 public:
  CommandLine(const std::string& program, const std::string& summary);
  ~CommandLine();

  Command root() { return {app_.get(), shared_.get()}; }

  /// Parses, runs the chosen action, reports any error on standard error, and gives the exit status.
  int run(int argc, const char* const* argv);

  /// For options that come from a library's caller. It prints and runs nothing, the last of a repeated option
  /// counts, and an error is an InputError.
  void parse(std::vector<std::string> words);

 private:
  void read_words(std::vector<std::string> words);

  std::unique_ptr<CLI::App> app_;
  std::unique_ptr<Command::Shared> shared_;
  std::string program_;
};

/// A whole number from `low` to `high`, for a Reader. Throws an InputError otherwise.
long long parse_whole_number(const std::string& text, long long low, long long high);

}  // namespace blomers
