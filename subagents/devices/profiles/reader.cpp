#include "subagents/devices/profiles/reader.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "subagents/smi/device_source.hpp"

namespace blomers::snmp {
namespace {

using reports::Resource;

/// A device that is still starting may lack the best rule's objects, so all are tried again this often.
constexpr int polls_between_searches = 10;

bool has_main_value(const reports::Values& values) {
  if (const auto* cpu = std::get_if<reports::Cpu>(&values)) return cpu->used.has_value();
  if (const auto* memory = std::get_if<reports::Memory>(&values)) return used_share(*memory).has_value();
  const auto* storage = std::get_if<reports::Storage>(&values);
  return storage != nullptr && !storage->file_systems.empty();
}

bool shares_agree(reports::Share standard, double makers) {
  return standard && std::abs(*standard - makers) <= agreeing_shares;
}

/// The count stays unknown: the rows are as often cards as cores, and a count would offer the device for
/// work.
void amend_with(reports::Cpu& cpu, const std::vector<ProfileRow>& rows) {
  double sum = 0;
  for (const ProfileRow& row : rows) sum += row.used;
  const double mean = sum / static_cast<double>(rows.size());
  if (shares_agree(cpu.used, mean)) return;
  cpu.used = mean;
  if (!cpu.processors.empty() || rows.size() == 1) return;
  for (const ProfileRow& row : rows)
    cpu.processors.push_back({static_cast<int>(cpu.processors.size()), row.used});
}

/// Pools overlap, and small ones are often full by design. So the largest counts, and of equals, such as the
/// members of a stack, the fullest.
void amend_with(reports::Memory& memory, const std::vector<ProfileRow>& rows) {
  const ProfileRow& pool = *std::ranges::max_element(
      rows, {}, [](const ProfileRow& row) { return std::tuple(row.total, row.used); });
  if (shares_agree(used_share(memory), pool.used)) return;
  memory.cached.reset();
  memory.used_alone.reset();
  if (pool.total) {
    memory.total = pool.total;
    memory.available = pool.available;
  } else if (memory.total) {
    memory.available = Bytes{std::llround(static_cast<double>(memory.total->count) * (1 - pool.used))};
  } else {
    memory.used_alone = pool.used;
  }
}

void amend_with(reports::Storage& storage, const std::vector<ProfileRow>& rows) {
  DistinctNames names;
  std::set<std::string> listed;
  for (const reports::FileSystem& known : storage.file_systems) listed.insert(names.take(known.name, 0));
  std::uint32_t number = 0;
  for (const ProfileRow& row : rows) {
    ++number;
    if (listed.contains(row.name)) continue;
    storage.file_systems.push_back({.name = names.take(row.name, number),
                                    .total = row.total,
                                    .available = row.available,
                                    .used = *row.total - *row.available});
  }
}

template <class Kind>
reports::Reading amended(reports::Values& standard, const std::vector<ProfileRow>& rows) {
  Kind* const known = std::get_if<Kind>(&standard);
  Kind values = known != nullptr ? std::move(*known) : Kind{};
  amend_with(values, rows);
  return {std::move(values)};
}

}  // namespace

bool ProfileReader::applies() const {
  return resource_ == Resource::cpu || resource_ == Resource::memory || resource_ == Resource::storage;
}

void ProfileReader::begin(const Oid& object_id, const reports::Reading& standard) {
  if (applies() && object_id != object_id_) {
    object_id_ = object_id;
    rules_ = choose_rules(own_, object_id, resource_);
    working_.reset();
    polls_until_search_ = 0;
  }
  rows_.clear();
  untried_.clear();
  const bool searches = polls_until_search_ == 0;
  polls_until_search_ = searches ? polls_between_searches : polls_until_search_ - 1;
  if (!searches && !working_) return;

  for (std::size_t index = rules_.size(); index > 0; --index) untried_.push_back(index - 1);
  if (!searches)
    std::ranges::stable_partition(untried_, [this](std::size_t index) { return index != working_; });
  if (has_main_value(standard.values))
    std::erase_if(untried_, [this](std::size_t index) { return rules_[index].rule->fallback; });
  if (untried_.empty()) working_.reset();
}

std::optional<Query> ProfileReader::query() const {
  return untried_.empty() ? std::nullopt : std::optional(rules_[untried_.back()].query());
}

void ProfileReader::read(const Answers& answers) {
  const std::size_t tried = untried_.back();
  untried_.pop_back();
  rows_ = read_rows(rules_[tried], answers);
  if (!rows_.empty()) {
    working_ = tried;
    untried_.clear();
  } else if (untried_.empty() && std::exchange(working_, std::nullopt)) {
    polls_until_search_ = 0;  // one bad answer must not cost the next readings
  }
}

void ProfileReader::give_up() {
  untried_.clear();
}

reports::Reading ProfileReader::amend(reports::Reading standard) const {
  if (rows_.empty()) return standard;
  if (resource_ == Resource::cpu) return amended<reports::Cpu>(standard.values, rows_);
  if (resource_ == Resource::memory) return amended<reports::Memory>(standard.values, rows_);
  return amended<reports::Storage>(standard.values, rows_);
}

}  // namespace blomers::snmp
