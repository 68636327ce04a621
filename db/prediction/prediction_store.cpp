#include "db/prediction/prediction_store.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::db {
namespace {

constexpr float parts_of_whole = 10'000;
constexpr unsigned stored_gap = 65'535;

}  // namespace

void PredictionStore::add_run(const std::string& family, const std::string& run, std::size_t keep) {
  database_.run("INSERT INTO lessons (family, run) VALUES (?, ?)", family, run);
  // Finding the oldest takes a scan of the family. The period is odd, so that two families in turn both get
  // one.
  if (static_cast<std::size_t>(database_.last_row_id()) % (keep / 32 | 1) != 0) return;
  database_.run(
      "DELETE FROM lessons WHERE id IN (SELECT id FROM lessons WHERE family = ? ORDER BY id DESC LIMIT -1 "
      "OFFSET ?)",
      family, keep);
}

std::vector<std::string> PredictionStore::runs() {
  std::vector<std::string> runs;
  for (Statement row = database_.query("SELECT run FROM lessons ORDER BY id"); row.next();)
    runs.push_back(row.text(0));
  return runs;
}

void PredictionStore::save_speed(const StoredSpeed& speed) {
  database_.run("REPLACE INTO speeds VALUES (?, ?, ?)", speed.node, speed.logarithm, speed.evidence);
}

std::vector<StoredSpeed> PredictionStore::speeds() {
  std::vector<StoredSpeed> all;
  for (Statement row = database_.query("SELECT node, logarithm, evidence FROM speeds"); row.next();)
    all.push_back({row.text(0), row.real(1), row.real(2)});
  return all;
}

void PredictionStore::save_load(const std::string& node, std::string_view series, const StoredLoad& load) {
  if (load.shares.empty()) return;
  std::vector<std::byte> bytes;
  for (const float share : load.shares) {
    const auto parts =
        std::isnan(share)
            ? stored_gap
            : static_cast<unsigned>(std::lround(std::clamp(share, 0.0F, 1.0F) * parts_of_whole));
    bytes.insert(bytes.end(), {static_cast<std::byte>(parts & 0xff), static_cast<std::byte>(parts >> 8)});
  }
  database_.run("REPLACE INTO outside_load VALUES (?, ?, ?, ?, ?)", node, series, unix_seconds(load.until),
                load.step.count(), Blob{bytes});
}

std::optional<StoredLoad> PredictionStore::load(const std::string& node, std::string_view series) {
  Statement row = database_.query("SELECT until, step, slots FROM outside_load WHERE node = ? AND series = ?",
                                  node, series);
  if (!row.next()) return std::nullopt;
  StoredLoad load{from_unix_seconds(row.real(0)), Seconds{row.real(1)}};
  const Blob bytes = row.blob(2);
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const unsigned parts = std::to_integer<unsigned>(bytes[at]) | std::to_integer<unsigned>(bytes[at + 1])
                                                                      << 8;
    load.shares.push_back(parts == stored_gap ? NAN : static_cast<float>(parts) / parts_of_whole);
  }
  return load;
}

void PredictionStore::prune(Timestamp before) {
  database_.run("DELETE FROM lessons WHERE id IN (SELECT id FROM lessons ORDER BY id DESC LIMIT -1 OFFSET ?)",
                most_runs);
  database_.run("DELETE FROM outside_load WHERE until < ?", unix_seconds(before));
}

}  // namespace blomers::db
