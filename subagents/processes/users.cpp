#include "subagents/processes/users.hpp"

#include "subagents/kernel/cgroup.hpp"
#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/item_name.hpp"
#include "wire/net/identity.hpp"

namespace blomers::subagents::kernel {

const std::string& UserNames::of(uid_t user, Instant now) {
  if (refresh_.due(now)) names_.clear();
  const auto [entry, is_new] = names_.try_emplace(user);
  if (is_new) entry->second = item_name(look_up(user));
  return entry->second;
}

std::string UserNames::look_up(uid_t user) const {
  const std::string accounts = root_ == "/" ? "" : read_once(root_ / "etc/passwd");
  if (accounts.empty()) return wire::user_name(user);
  for (std::string_view line : split(accounts, "\n")) {
    const std::string_view name = take_until(line, ':');
    take_until(line, ':');
    if (parse_number<uid_t>(take_until(line, ':')) == user) return std::string(name);
  }
  return std::to_string(user);
}

SliceIo::SliceIo(const std::filesystem::path& root)
    : slices_(find_hierarchy(root, "blkio").folder / "user.slice") {}

std::map<uid_t, IoBytes> SliceIo::advance() {
  std::map<uid_t, IoBytes> totals;
  std::map<uid_t, IoBytes> grown;
  for (const std::string& slice : names_in(slices_)) {
    std::string_view rest = slice;
    if (take_until(rest, '-') != "user") continue;
    const std::optional<uid_t> user = parse_number<uid_t>(take_until(rest, '.'));
    const std::string text = user ? read_once(slices_ / slice / "io.stat") : "";
    if (text.empty()) continue;
    const IoBytes total = totals[*user] = parse_cgroup_io(text);
    if (const auto before = totals_.find(*user); before != totals_.end())
      grown[*user] = {growth(before->second.read, total.read), growth(before->second.written, total.written)};
  }
  totals_ = std::move(totals);
  return grown;
}

}  // namespace blomers::subagents::kernel
