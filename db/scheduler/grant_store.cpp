#include "db/scheduler/grant_store.hpp"

namespace blomers::db {
namespace {

Grant grant_in(const Statement& row) {
  Grant grant{row.integer(0), row.text(1), row.text(2),
              row.text(3),    row.text(4), from_unix_seconds(row.real(5))};
  if (!row.is_null(6)) grant.expires = from_unix_seconds(row.real(6));
  if (!row.is_null(7)) grant.uses_left = row.integer(7);
  grant.revoked = row.integer(8) != 0;
  grant.rotation = row.integer(9);
  return grant;
}

}  // namespace

std::optional<std::pair<std::string, std::string>> GrantStore::authority() {
  Statement row = database_.query("SELECT private_key, certificate FROM authority");
  if (!row.next()) return std::nullopt;
  return std::pair{row.text(0), row.text(1)};
}

void GrantStore::save_authority(const std::string& private_key, const std::string& certificate) {
  database_.run("INSERT INTO authority VALUES (?, ?)", private_key, certificate);
}

std::vector<Rotation> GrantStore::rotations() {
  std::vector<Rotation> found;
  for (Statement row = database_.query("SELECT * FROM authority_rotations ORDER BY id"); row.next();)
    found.push_back({row.integer(0), from_unix_seconds(row.real(1)), row.text(2), row.text(3), row.text(4)});
  return found;
}

void GrantStore::add_rotation(const Rotation& rotation) {
  database_.run("UPDATE authority_rotations SET private_key = ''");
  database_.run("INSERT INTO authority_rotations VALUES (?, ?, ?, ?, ?)", rotation.id,
                unix_seconds(rotation.time), rotation.private_key, rotation.certificate, rotation.link);
}

std::vector<Grant> GrantStore::all() {
  std::vector<Grant> grants;
  for (Statement row = database_.query("SELECT * FROM grants ORDER BY id"); row.next();)
    grants.push_back(grant_in(row));
  return grants;
}

std::optional<Grant> GrantStore::find(const std::string& digest) {
  Statement row = database_.query("SELECT * FROM grants WHERE digest = ?", digest);
  return row.next() ? std::optional(grant_in(row)) : std::nullopt;
}

Grant GrantStore::save(Grant grant) {
  const std::optional<Grant> before = find(grant.digest);
  database_.run("INSERT OR REPLACE INTO grants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                before ? std::optional(before->id) : std::nullopt, grant.kind, grant.digest, grant.name,
                grant.role, unix_seconds(grant.created),
                grant.expires ? std::optional(unix_seconds(*grant.expires)) : std::nullopt, grant.uses_left,
                grant.revoked, grant.rotation);
  grant.id = database_.last_row_id();
  return grant;
}

}  // namespace blomers::db
