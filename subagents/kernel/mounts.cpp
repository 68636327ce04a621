#include "subagents/kernel/mounts.hpp"

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {
namespace {

/// The kernel writes a blank or a backslash in a name as three octal digits: "\040".
std::string unescaped(std::string_view field) {
  std::string name;
  for (std::size_t at = 0; at < field.size(); ++at) {
    unsigned char code = 0;
    const char* digits = field.data() + at + 1;
    const bool escape = field[at] == '\\' && at + 3 < field.size() &&
                        std::from_chars(digits, digits + 3, code, 8).ptr == digits + 3;
    name += escape && code != 0 ? static_cast<char>(code) : field[at];
    if (escape && code != 0) at += 3;
  }
  return name;
}

Mount parse_mountinfo_line(std::string_view line) {
  Mount mount;
  mount.id = take_number<int>(line).value_or(-1);
  mount.parent = take_number<int>(line).value_or(-1);
  mount.volume = take_field(line);
  mount.root = unescaped(take_field(line));
  mount.point = unescaped(take_field(line));
  mount.read_only = lists(take_field(line), "ro");
  // Any number of optional fields come before a dash. After it, the device may be empty.
  const std::size_t dash = line.find(" - ");
  if (dash == std::string_view::npos) return {};
  line.remove_prefix(dash + 3);
  mount.type = take_until(line, ' ');
  mount.device = unescaped(take_until(line, ' '));
  mount.options = take_field(line);
  mount.read_only |= lists(mount.options, "ro");
  return mount;
}

Mount parse_mtab_line(std::string_view line) {
  Mount mount{.root = "/"};
  mount.device = unescaped(take_field(line));
  mount.point = unescaped(take_field(line));
  mount.type = take_field(line);
  mount.options = take_field(line);
  mount.read_only = lists(mount.options, "ro");
  mount.volume = mount.device.starts_with("/dev/") ? mount.device : mount.point;
  return mount;
}

}  // namespace

std::vector<Mount> parse_mounts(std::string_view text) {
  std::vector<Mount> mounts;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    Mount mount = first_number(line) ? parse_mountinfo_line(line) : parse_mtab_line(line);
    if (mount.point.starts_with('/') && !mount.type.empty()) mounts.push_back(std::move(mount));
  }
  return mounts;
}

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

}  // namespace blomers::subagents::kernel
