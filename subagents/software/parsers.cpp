#include "subagents/software/parsers.hpp"

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {
namespace {

/// The rest of a longer line is dropped. Names and versions are far shorter.
constexpr std::size_t longest_dpkg_line = 1024;

constexpr std::string_view digits = "0123456789";

/// Reads a shell's quoting, as far as os-release allows it.
std::string unquoted(std::string_view value) {
  value = trim(value);
  if (value.size() >= 2 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0]) {
    value = value.substr(1, value.size() - 2);
  }
  std::string text;
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (value[at] == '\\' && at + 1 < value.size()) ++at;
    text += value[at];
  }
  return text;
}

/// The first dotted number in `name`, or else a number that is the whole of it or follows its last dash.
std::string_view version_in_name(std::string_view name) {
  for (std::size_t start = name.find_first_of(digits); start != std::string_view::npos;) {
    const std::size_t end = name.find_first_not_of("0123456789.", start);
    std::string_view number = name.substr(start, end - start);
    while (number.ends_with('.')) number.remove_suffix(1);
    const bool stands_alone = end == std::string_view::npos && (start == 0 || name[start - 1] == '-');
    if (stands_alone || number.find('.') != std::string_view::npos) return number;
    start = name.find_first_of(digits, end);
  }
  return {};
}

}  // namespace

void DpkgStatusParser::take(std::string_view piece) {
  while (!piece.empty()) {
    const std::size_t before = piece.size();
    const std::string_view part = take_line(piece);
    line_ += part.substr(0, longest_dpkg_line - line_.size());
    if (part.size() < before) end_line();
  }
}

void DpkgStatusParser::end_line() {
  std::string_view value = line_;
  const std::string_view key = take_until(value, ':');
  value = trim(value);
  if (equals_ignoring_case(key, "Package")) package_.name = value;
  if (equals_ignoring_case(key, "Version")) package_.version = value;
  if (equals_ignoring_case(key, "Status")) {
    skip_fields(value, 2);  // what is wanted, and a flag
    installed_ = lists("installed,triggers-awaited,triggers-pending", take_field(value));
  }
  if (line_.empty() || line_ == "\r") {
    package_.origin = "dpkg";
    if (installed_ && !package_.name.empty()) packages_.push_back(package_);
    package_ = {};
    installed_ = true;
  }
  line_.clear();
}

std::vector<reports::Package> DpkgStatusParser::finish() {
  take("\n\n");
  return std::move(packages_);
}

std::vector<reports::Package> parse_rpm_listing(std::string_view text) {
  std::vector<reports::Package> packages;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::string_view name = take_field(line);
    // rpm keeps its signing keys as packages.
    if (name.empty() || name == "gpg-pubkey") continue;
    packages.push_back({std::string(name), std::string(take_field(line)), "rpm"});
  }
  return packages;
}

std::string parse_os_release(std::string_view text) {
  std::string name;
  std::string version;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::string_view key = trim(take_until(line, '='));
    if (key == "PRETTY_NAME") return unquoted(line);
    if (key == "NAME") name = unquoted(line);
    if (key == "VERSION_ID") version = unquoted(line);
  }
  return std::string(trim(name + ' ' + version));
}

std::string version_in_path(std::string_view path) {
  std::vector<std::string_view> names = split(path, "/");
  if (names.empty()) return {};
  const std::string_view own = version_in_name(names.back());
  names.pop_back();
  // Only the folder that it was installed in speaks of the program; those further up may be anything.
  if (!names.empty() && lists("bin,sbin", names.back())) names.pop_back();
  const std::string_view folder = names.empty() ? "" : version_in_name(names.back());
  return std::string(folder.starts_with(own) ? folder : own);
}

}  // namespace blomers::subagents::kernel
