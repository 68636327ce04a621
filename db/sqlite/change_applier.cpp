#include "db/sqlite/change_applier.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <memory>

#include "db/sqlite/changes.hpp"

namespace blomers::db {
namespace {

struct RowStatement {
  std::string sql;
  std::vector<sqlite3_value*> values;
};

/// For the row that `change` is at, which is found by its primary key. Its other old values are not compared:
/// SQLite 3.40 records a column that was added after its row as NULL.
RowStatement statement_for(sqlite3_changeset_iter* change, int operation, std::string_view table,
                           const std::vector<std::string>& columns) {
  std::vector<sqlite3_value*> values;
  std::vector<std::string_view> written;
  std::vector<std::string_view> keys;
  const int count = static_cast<int>(columns.size());
  sqlite3_value* value = nullptr;
  for (int i = 0; i < count; ++i) {
    if (sqlite3changeset_new(change, i, &value) != SQLITE_OK || value == nullptr) continue;
    written.emplace_back(columns[i]);
    values.push_back(value);
  }
  unsigned char* is_key = nullptr;
  sqlite3changeset_pk(change, &is_key, nullptr);
  for (int i = 0; i < count; ++i) {
    if (is_key[i] == 0 || sqlite3changeset_old(change, i, &value) != SQLITE_OK || value == nullptr) continue;
    keys.emplace_back(columns[i]);
    values.push_back(value);
  }
  if (operation == SQLITE_INSERT) {
    const std::vector<char> marks(written.size(), '?');
    return {fmt::format(R"(INSERT INTO "{}" VALUES ({}))", table, fmt::join(marks, ",")), values};
  }
  const std::string action = operation == SQLITE_DELETE ? fmt::format(R"(DELETE FROM "{}")", table)
                                                        : fmt::format(R"(UPDATE "{}" SET {} = ?)", table,
                                                                      fmt::join(written, " = ?, "));
  return {fmt::format("{} WHERE {} = ?", action, fmt::join(keys, " = ? AND ")), values};
}

void bind_value(Statement& statement, int position, sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return statement.bind(position, std::nullopt);
  if (type == SQLITE_INTEGER) return statement.bind(position, sqlite3_value_int64(value));
  if (type == SQLITE_FLOAT) return statement.bind(position, sqlite3_value_double(value));
  const void* const bytes = sqlite3_value_blob(value);
  const auto size = static_cast<std::size_t>(sqlite3_value_bytes(value));
  if (type == SQLITE_TEXT)
    return statement.bind(position, std::string_view(static_cast<const char*>(bytes), size));
  statement.bind(position, Blob(static_cast<const std::byte*>(bytes), size));
}

std::string_view required_part(std::string_view& changes) {
  if (const std::optional<std::string_view> part = take_part(changes)) return *part;
  throw Error("the record of a change is incomplete");
}

}  // namespace

ChangeApplier::ChangeApplier(Database& database) : database_(database) {
  database.execute("PRAGMA foreign_keys = OFF");
  sqlite3_db_config(database.connection_.get(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  for (Statement row = database.query(R"sql(
         SELECT t.name, format('"%w"', c.name) FROM sqlite_schema t, pragma_table_info(t.name) c
         WHERE t.type = 'table' ORDER BY c.cid)sql");
       row.next();)
    columns_[row.text(0)].push_back(row.text(1));
}

std::set<std::string> ChangeApplier::apply(std::string_view changes) {
  std::set<std::string> tables;
  const std::string_view changeset = required_part(changes);
  // A changeset is unordered, and a new row may have the unique value of one that has gone.
  for (const int operation : {SQLITE_DELETE, SQLITE_UPDATE, SQLITE_INSERT})
    apply_rows(changeset, operation, tables);
  while (!changes.empty()) {
    const std::string& table = *tables.emplace(required_part(changes)).first;
    const std::string_view rows = required_part(changes);
    database_.run(fmt::format(R"(DELETE FROM "{}")", table));
    if (!rows.empty()) database_.execute(fmt::format(R"(INSERT INTO "{}" VALUES {})", table, rows));
  }
  return tables;
}

void ChangeApplier::apply_rows(std::string_view changeset, int operation, std::set<std::string>& tables) {
  const auto require = [this](bool holds, std::string_view cause) {
    if (!holds) throw Error(fmt::format("cannot apply a change to {}: {}", database_.file().string(), cause));
  };
  sqlite3_changeset_iter* change = nullptr;
  int status = sqlite3changeset_start(&change, static_cast<int>(changeset.size()),
                                      const_cast<char*>(changeset.data()));
  const std::unique_ptr<sqlite3_changeset_iter, int (*)(sqlite3_changeset_iter*)> owned(
      change, sqlite3changeset_finalize);
  require(status == SQLITE_OK, sqlite3_errstr(status));
  while ((status = sqlite3changeset_next(change)) == SQLITE_ROW) {
    const char* table = nullptr;
    int column_count = 0;
    int kind = 0;
    sqlite3changeset_op(change, &table, &column_count, &kind, nullptr);
    if (kind != operation) continue;
    const auto columns = columns_.find(table);
    require(columns != columns_.end() && std::ssize(columns->second) == column_count, "its table differs");
    const auto [sql, values] = statement_for(change, operation, table, columns->second);
    Statement statement = database_.query(sql);
    for (int position = 0; sqlite3_value* const value : values) bind_value(statement, ++position, value);
    statement.next();
    require(database_.changed_rows() == 1, "its row is missing");
    tables.insert(columns->first);
  }
  require(status == SQLITE_DONE, sqlite3_errstr(status));
}

}  // namespace blomers::db
