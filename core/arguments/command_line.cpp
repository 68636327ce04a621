#include "core/arguments/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <map>
#include <system_error>

#include "core/arguments/completion.hpp"
#include "core/arguments/manual.hpp"
#include "core/process/closed_pipe.hpp"
#include "core/text.hpp"
#include "core/version.hpp"

namespace blomers {
namespace {

/// As if SIGPIPE had ended us, which is silent. We ignore that signal for the sake of our sockets.
constexpr int closed_pipe_status = 128 + SIGPIPE;

/// Escapes each line separately, since an error may list several faults.
int report_failure(const std::string& program, std::string_view message, ExitStatus status) {
  for (const std::string_view line : split(message, "\n"))
    std::ignore = std::fputs(fmt::format("{}: {}\n", program, printable(line)).c_str(), stderr);
  return static_cast<int>(status);
}

/// Shows an argument that repeats as "FILE...". CLI11 would show the most that we let it take.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    if (!repeats(*option)) return Formatter::make_option_opts(option);
    return option->get_required() ? "... REQUIRED" : "...";
  }
  std::string make_option_usage(const CLI::Option* option) const override {
    if (!repeats(*option)) return Formatter::make_option_usage(option);
    const std::string usage = make_option_name(option, true) + "...";
    return option->get_required() ? usage : "[" + usage + "]";
  }

 private:
  static bool repeats(const CLI::Option& option) {
    return option.get_positional() && option.get_expected_max() > 1;
  }
};

std::string deepest_command(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  return chosen.empty() ? app.get_name() : app.get_name() + ' ' + deepest_command(*chosen.front());
}

Outline outline_of(const CLI::App& app) {
  Outline outline{.name = app.get_name(), .summary = app.get_description()};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_positional()) {
      outline.arguments.push_back({option->get_name(true), option->get_description(), option->get_required(),
                                   option->get_expected_max() > 1});
      continue;
    }
    std::vector<std::string> names;
    for (const std::string& name : option->get_snames()) names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    const bool is_flag = option->get_items_expected_max() == 0;
    outline.options.push_back({names, is_flag ? "" : option->get_type_name(), option->get_description()});
  }
  const std::string footer = app.get_footer();
  for (const std::string_view line : split(footer, "\n")) {
    if (line.starts_with(' ')) outline.examples.emplace_back(trim(line));
  }
  for (const CLI::App* command : app.get_subcommands({})) outline.commands.push_back(outline_of(*command));
  return outline;
}

/// Answers "--manual", which the installer asks, and "--complete WORD...", which shells ask. False if
/// `words` are neither.
bool describe(const CLI::App& app, std::span<const std::string> words) {
  if (words.size() == 1 && words.front() == "--manual") {
    fmt::print("{}", manual_page(outline_of(app), product_version()));
    return true;
  }
  if (words.empty() || words.front() != "--complete") return false;
  for (const auto& [word, help] : complete(outline_of(app), words.subspan(1)))
    fmt::print("{}\t{}\n", word, help);
  return true;
}

/// The subcommand that `words` choose, found without parsing them; `app` itself if there is none.
const CLI::App* command_in(const CLI::App& app, std::span<const std::string> words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    for (const CLI::App* command : app.get_subcommands({})) {
      if (command->get_name() == words[at]) return command;
    }
    const CLI::Option* const option =
        words[at].starts_with('-') ? app.get_option_no_throw(words[at]) : nullptr;
    if (option != nullptr && option->get_items_expected_max() > 0) ++at;
  }
  return &app;
}

}  // namespace

/// What all the commands of a program have in common.
struct Command::Shared {
  Action chosen;
  std::map<const CLI::App*, std::vector<std::string>*> trailing_words;
};

Command Command::subcommand(const std::string& name, const std::string& summary) const {
  app_->require_subcommand(0, 1);
  CLI::App* command = app_->add_subcommand(name, summary);
  command->fallthrough()->footer("")->group("Commands");
  return {command, shared_};
}

const Command& Command::flag(const std::string& names, bool& value, const std::string& help) const {
  app_->add_flag(names, value, help);
  return *this;
}

const Command& Command::option(const std::string& names, const std::string& shape, std::string& value,
                               const std::string& help) const {
  app_->add_option(names, value, help)->type_name(shape);
  return *this;
}

const Command& Command::option(const std::string& names, const std::string& shape,
                               std::vector<std::string>& values, const std::string& help) const {
  app_->add_option(names, values, help)->type_name(shape)->allow_extra_args(false);
  return *this;
}

const Command& Command::option(const std::string& names, const std::string& shape, Reader read,
                               const std::string& help) const {
  const auto read_or_blame = [names, reader = std::move(read)](const std::string& text) {
    try {
      reader(text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", split(names, ",").back(), error.what()));
    }
  };
  app_->add_option_function<std::string>(names, read_or_blame, help)->type_name(shape);
  return *this;
}

const Command& Command::argument(const std::string& name, std::string& value, const std::string& help,
                                 Need need) const {
  app_->add_option(name, value, help)->type_name("")->required(need == Need::required);
  return *this;
}

const Command& Command::argument(const std::string& name, std::vector<std::string>& values,
                                 const std::string& help, Need need) const {
  // CLI11 would read "[a,b]" as two values; taking them one at a time keeps each as it was typed.
  app_->add_option(name, values, help)
      ->type_name("")
      ->required(need == Need::required)
      ->expected(1 << 20)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->allow_extra_args(false);
  return *this;
}

const Command& Command::trailing_words(std::vector<std::string>& words) const {
  shared_->trailing_words[app_] = &words;
  return *this;
}

const Command& Command::example(const std::string& line) const {
  const std::string so_far = app_->get_footer();
  app_->footer((so_far.empty() ? "Examples:" : so_far) + "\n  " + line);
  return *this;
}

void Command::action(Action act) const {
  // A subcommand's callback comes before its parent's, so the deepest action is the one kept.
  app_->final_callback([chosen = &shared_->chosen, own = std::move(act)] {
    if (!*chosen) *chosen = own;
  });
}

CommandLine::CommandLine(const std::string& program, const std::string& summary)
    : app_(std::make_unique<CLI::App>(summary, program)),
      shared_(std::make_unique<Command::Shared>()),
      program_(program) {
  app_->set_version_flag("--version", fmt::format("{} {}", program, product_version()));
  app_->formatter(std::make_shared<HelpFormatter>());
  app_->get_formatter()->column_width(32);
}

CommandLine::~CommandLine() = default;

void CommandLine::read_words(std::vector<std::string> words) {
  // CLI11 would not tell the words after "--" from the arguments before it.
  const auto taker = shared_->trailing_words.find(command_in(*app_, words));
  if (const auto dashes = std::ranges::find(words, "--");
      dashes != words.end() && taker != shared_->trailing_words.end()) {
    taker->second->assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  app_->parse(std::vector(words.rbegin(), words.rend()));
}

void CommandLine::parse(std::vector<std::string> words) {
  for (CLI::Option* option : app_->get_options()) {
    if (option->get_expected_max() == 1 && option->get_multi_option_policy() == CLI::MultiOptionPolicy::Throw)
      option->take_last();
  }
  try {
    read_words(std::move(words));
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}: {}", program_, error.what()));
  }
}

int CommandLine::run(int argc, const char* const* argv) {
  try {
    std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
    if (describe(*app_, words)) return 0;
    read_words(std::move(words));
    if (!shared_->chosen) {
      std::cerr << app_->help();
      return static_cast<int>(ExitStatus::bad_input);
    }
    const ExitStatus status = shared_->chosen();
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return static_cast<int>(status);
    const int cause = errno;
    if (output_is_closed()) return closed_pipe_status;
    throw Error("cannot write the result: " + errno_text(cause));
  } catch (const CLI::Success& request) {
    return app_->exit(request);
  } catch (const CLI::ParseError& error) {
    return report_failure(program_,
                          fmt::format("{}; see \"{} --help\"", error.what(), deepest_command(*app_)),
                          ExitStatus::bad_input);
  } catch (const InputError& error) {
    return report_failure(program_, error.what(), ExitStatus::bad_input);
  } catch (const std::exception& error) {
    const auto* const system = dynamic_cast<const std::system_error*>(&error);
    if (system != nullptr && system->code() == std::errc::broken_pipe && output_is_closed())
      return closed_pipe_status;
    return report_failure(program_, error.what(), ExitStatus::failed);
  }
}

long long parse_whole_number(const std::string& text, long long low, long long high) {
  const std::optional<long long> value = parse_number<long long>(trim(text));
  if (!value || *value < low || *value > high) {
    throw InputError(fmt::format("{} is not a whole number from {} to {}", in_quotes(text), low, high));
  }
  return *value;
}

}  // namespace blomers
