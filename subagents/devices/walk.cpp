#include "subagents/devices/walk.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blomers::snmp {
namespace {

/// A response of this many values fits the 484 bytes that every path must carry.
constexpr std::size_t safe_varbinds = 8;

}  // namespace

Walk::Walk(const Query& query, RequestLimits limits) : limits_(limits) {
  // A value that comes twice ends a column, so nothing is asked for that a column already holds.
  const auto is_walked = [&](const Oid& name) {
    return std::ranges::any_of(query.columns,
                               [&](const Oid& column) { return name != column && is_within(name, column); });
  };
  const auto add = [&](const Oid& column, const Oid& name) {
    const auto is_same = [&](const Cursor& other) { return other.column == column && other.last == name; };
    if (!is_walked(name) && std::ranges::none_of(cursors_, is_same)) cursors_.push_back({column, name});
  };
  for (const Oid& instance : query.instances) add({}, instance);
  for (const Oid& column : query.columns) add(column, column);
}

Request::Kind Walk::kind() const {
  if (cursors_.front().column.empty()) return Request::Kind::get;
  return limits_.bulk ? Request::Kind::get_bulk : Request::Kind::get_next;
}

std::size_t Walk::width() const {
  const bool instances = cursors_.front().column.empty();
  const auto alike =
      std::ranges::count_if(cursors_, [&](const Cursor& c) { return c.column.empty() == instances; });
  return std::min<std::size_t>(alike, limits_.varbinds);
}

std::optional<Request> Walk::request() const {
  if (cursors_.empty() || fault_ != Fault::none || !error_.empty()) return std::nullopt;
  Request request{kind()};
  const std::size_t count = width();
  for (std::size_t i = 0; i < count; ++i) request.names.push_back(cursors_[i].last);
  if (request.kind == Request::Kind::get_bulk)
    request.repetitions = static_cast<int>(limits_.varbinds / count);
  return request;
}

void Walk::accept(const Response& response) {
  if (response.fault == Fault::no_answer) return accept_timeout();
  fault_ = response.fault;
  if (fault_ != Fault::none) return;
  heard_ = true;
  if (response.status == ErrorStatus::none) {
    accept_values(response.varbinds);
  } else {
    accept_error(response);
  }
  std::erase_if(cursors_, [](const Cursor& cursor) { return cursor.ended; });
  if (answers_.size() > most_answers)
    error_ = fmt::format("the device gives more than {} values", most_answers);
}

void Walk::accept_timeout() {
  // If it answered a moment ago, the path may drop large responses, or the device may ignore GETBULK.
  if (heard_ && limits_.varbinds > safe_varbinds) {
    limits_.varbinds = safe_varbinds;
  } else if (heard_ && kind() == Request::Kind::get_bulk) {
    limits_.bulk = false;
  } else {
    fault_ = Fault::no_answer;
  }
}

void Walk::accept_error(const Response& response) {
  const std::size_t count = width();
  const bool bulk = kind() == Request::Kind::get_bulk;
  const bool too_big = response.status == ErrorStatus::too_big;
  if (response.status == ErrorStatus::authorization) {
    fault_ = Fault::refused;
  } else if (bulk && too_big && limits_.varbinds > 1) {
    limits_.varbinds /= 2;
  } else if (bulk) {
    limits_.bulk = false;
  } else if (count > 1 && (too_big || response.error_index < 1 || response.error_index > count)) {
    limits_.varbinds = count / 2;
  } else {
    Cursor& cursor = cursors_[count > 1 ? response.error_index - 1 : 0];
    cursor.ended = true;
    // noSuchName is how version 1 ends a column. Any other error would pass half a table off as whole.
    if (response.status != ErrorStatus::no_such_name && cursor.rows > 0) {
      error_ = fmt::format("the device answers with error {} after {}", static_cast<int>(response.status),
                           format_oid(cursor.last));
    }
  }
}

void Walk::accept_values(const std::vector<Varbind>& varbinds) {
  const std::size_t count = width();
  const Request::Kind asked = kind();
  if (varbinds.empty()) return accept_error({.status = ErrorStatus::too_big});
  const bool bulk = asked == Request::Kind::get_bulk;
  const std::size_t usable = bulk ? varbinds.size() : std::min(varbinds.size(), count);
  for (std::size_t i = 0; i < usable; ++i) {
    Cursor& cursor = cursors_[i % count];
    const Varbind& varbind = varbinds[i];
    if (cursor.ended) continue;
    if (asked == Request::Kind::get) {
      if (varbind.name == cursor.last && varbind.value.exists()) answers_.add(varbind);
      cursor.ended = true;
    } else if (bulk && varbind.name <= cursor.last && varbind.value.type != Type::end_of_view) {
      limits_.bulk = false;  // many devices get the order wrong in GETBULK alone
      return;
    } else {
      advance(cursor, varbind);
    }
  }
}

void Walk::advance(Cursor& cursor, const Varbind& varbind) {
  // Rows may come in any order, but one that comes again would come for ever.
  cursor.ended = varbind.value.type == Type::end_of_view || !is_within(varbind.name, cursor.column) ||
                 !answers_.add(varbind);
  if (cursor.ended) return;
  cursor.last = varbind.name;
  if (++cursor.rows > most_rows) {
    error_ = fmt::format("the device gives more than {} rows of {}", most_rows, format_oid(cursor.column));
  }
}

}  // namespace blomers::snmp
