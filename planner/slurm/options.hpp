// The options of a Slurm command, read as Slurm reads them: with getopt_long, so abbreviations work.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace blomers::slurm {

using Words = std::vector<std::string>;

/// Remembers which options were asked for, so that the others can be named to the user.
class Options {
 public:
  struct Given {
    std::string name;  ///< the long one
    std::string value;
    Location where;  ///< has no file for the command line
    mutable bool read = false;
  };

  /// `known` is like "A,account= exclusive? H,hold": "=" marks a required value, and "?" an optional one.
  explicit Options(std::string known) : known_(std::move(known)) {}

  enum class Operands { end_options, anywhere };
  /// Gives the words that are not options. Later options override earlier ones. Throws an InputError.
  Words parse(std::span<const std::string> words, Operands operands, const Location& where = {});
  void add(std::string name, std::string value, Location where);
  void add(const Options& later);

  /// The last one given, of one name or of several that are separated by spaces. Null if there is none.
  const Given* find(std::string_view names) const;
  bool has(std::string_view names) const { return find(names) != nullptr; }
  std::string text(std::string_view names, std::string_view otherwise = "") const;
  /// The items, separated by commas, of every use of these options.
  Words list(std::string_view names) const;

  /// The value as `reader` reads it. An InputError from `reader` is given the option's name and place.
  template <class Reader>
  auto read(std::string_view name, Reader reader) const -> std::optional<decltype(reader(name))> {
    const Given* const given = find(name);
    if (given == nullptr) return std::nullopt;
    try {
      return reader(given->value);
    } catch (const InputError& error) {
      refuse(*given, error.cause());
    }
  }

  /// Notes that the option, if it was given, is not honoured in full.
  void warn(std::string_view name, std::string_view how);
  void warn_at(const Location& where, const std::string& cause);
  /// Those notes, and one for each option that was never asked for.
  Words warnings() const;

  const std::vector<Given>& given() const { return given_; }

 private:
  [[noreturn]] static void refuse(const Given& given, const std::string& cause);

  std::string known_;
  std::vector<Given> given_;
  Words warnings_;
};

/// What sbatch and srun know in Slurm 22.05. The whole list is needed to tell abbreviations apart.
Options sbatch_options();
Options srun_options();

}  // namespace blomers::slurm
