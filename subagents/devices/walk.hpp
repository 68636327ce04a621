// Turns a query into requests, and their responses into answers. It does no input or output.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "subagents/smi/answers.hpp"
#include "wire/snmp/exchange.hpp"

namespace blomers::snmp {

constexpr std::size_t most_rows = 20'000;      ///< of one table
constexpr std::size_t most_answers = 200'000;  ///< to one query

/// The largest request that a device answers. A walk lowers it after each error or timeout.
struct RequestLimits {
  bool bulk = true;
  std::size_t varbinds = 48;  ///< in one response; about one Ethernet frame of counters
};

class Walk {
 public:
  Walk(const Query& query, RequestLimits limits);

  /// What to send next; none once the walk has ended.
  std::optional<Request> request() const;

  /// Takes what came of the last request.
  void accept(const Response& response);

  const Answers& answers() const { return answers_; }
  RequestLimits limits() const { return limits_; }

  // If the walk ended badly, one of these says why.
  Fault fault() const { return fault_; }
  const std::string& error() const { return error_; }

 private:
  struct Cursor {
    Oid column;  ///< empty for an instance
    Oid last;
    std::size_t rows = 0;
    bool ended = false;
  };

  Request::Kind kind() const;
  /// How many of the first cursors go in a request.
  std::size_t width() const;

  void accept_timeout();
  void accept_error(const Response& response);
  void accept_values(const std::vector<Varbind>& varbinds);
  void advance(Cursor& cursor, const Varbind& varbind);

  std::deque<Cursor> cursors_;  ///< the instances, then the columns
  RequestLimits limits_;
  Answers answers_;
  bool heard_ = false;
  Fault fault_ = Fault::none;
  std::string error_;
};

}  // namespace blomers::snmp
