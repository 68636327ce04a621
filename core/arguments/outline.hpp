// What a command takes, as plain data, from which its manual and its completions are made.
#pragma once

#include <string>
#include <vector>

namespace blomers {

struct Outline {
  struct Option {
    std::vector<std::string> names;  ///< with their dashes
    std::string shape;               ///< the value's name, such as "FILE"; empty for a flag
    std::string help;

    friend bool operator==(const Option&, const Option&) = default;
  };

  struct Argument {
    std::string name;
    std::string help;
    bool required = true;
    bool repeats = false;
  };

  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::vector<Argument> arguments;
  std::vector<std::string> examples;
  std::vector<Outline> commands;
};

}  // namespace blomers
