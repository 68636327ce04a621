// The text of each file in mibs/profiles/, which the build puts in the program.
#pragma once

#include <span>

namespace blomers::snmp {

struct ShippedText {
  const char* file;
  const char* toml;
};

std::span<const ShippedText> shipped_texts();

}  // namespace blomers::snmp
