#include "core/arguments/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <iostream>

#include "core/text.hpp"
#include "core/version.hpp"

namespace blomers {
namespace {

/// Escapes each line apart, since an error may list several faults.
int report_failure(const std::string& program, std::string_view message, ExitStatus status) {
  for (const std::string_view line : split(message, "\n")) {
    fmt::print(stderr, "{}: {}\n", program, printable(line));
  }
  return static_cast<int>(status);
}

std::string deepest_command(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  return chosen.empty() ? app.get_name() : app.get_name() + ' ' + deepest_command(*chosen.front());
}

}  // namespace

Command Command::subcommand(const std::string& name, const std::string& summary) const {
  app_->require_subcommand(0, 1);
  CLI::App* command = app_->add_subcommand(name, summary);
  command->fallthrough()->footer("")->group("Commands");
  return {command, chosen_};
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

const Command& Command::example(const std::string& line) const {
  const std::string so_far = app_->get_footer();
  app_->footer((so_far.empty() ? "Examples:" : so_far) + "\n  " + line);
  return *this;
}

void Command::action(Action act) const {
  // A subcommand's callback comes before its parent's, so the deepest action is the one kept.
  app_->final_callback([chosen = chosen_, own = std::move(act)] {
    if (!*chosen) *chosen = own;
  });
}

CommandLine::CommandLine(const std::string& program, const std::string& summary)
    : app_(std::make_unique<CLI::App>(summary, program)), program_(program) {
  app_->set_version_flag("--version", fmt::format("{} {}", program, product_version()));
  app_->get_formatter()->column_width(32);
}

CommandLine::~CommandLine() = default;

int CommandLine::run(int argc, const char* const* argv) {
  try {
    app_->parse(argc, argv);
    if (!chosen_) {
      std::cerr << app_->help();
      return static_cast<int>(ExitStatus::bad_input);
    }
    const ExitStatus status = chosen_();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw_errno("cannot write the result");
    return static_cast<int>(status);
  } catch (const CLI::Success& request) {
    return app_->exit(request);
  } catch (const CLI::ParseError& error) {
    return report_failure(program_,
                          fmt::format("{}; see \"{} --help\"", error.what(), deepest_command(*app_)),
                          ExitStatus::bad_input);
  } catch (const InputError& error) {
    return report_failure(program_, error.what(), ExitStatus::bad_input);
  } catch (const std::exception& error) {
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
