// Which names of nodes an engine may hand to another program.
#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace blomers::dispatch {

/// Whether it is a host's name or address, and so cannot be read as an option or as several words.
inline bool is_host_name(std::string_view name) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("-._:").find(letter) != std::string_view::npos;
  };
  return !name.empty() && name[0] != '-' && name[0] != '.' && std::ranges::all_of(name, is_plain);
}

}  // namespace blomers::dispatch
