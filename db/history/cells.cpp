#include "db/history/cells.hpp"

#include <optional>

namespace blomers::history {
namespace {

void put_varint(std::uint64_t number, std::string& bytes) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

std::optional<std::uint64_t> take_varint(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  return std::nullopt;
}

Cell zero_if_empty(Cell cell) {
  return cell == empty_cell ? 0 : cell;
}

std::uint64_t zigzag(Cell difference) {
  return static_cast<std::uint64_t>(difference < 0 ? -2 * difference - 1 : 2 * difference);
}

Cell unzigzag(std::uint64_t number) {
  const auto half = static_cast<Cell>(number / 2);
  return number % 2 == 0 ? half : -half - 1;
}

}  // namespace

void pack_row(std::span<const Cell> row, std::vector<Cell>& previous, std::string& bytes) {
  previous.resize(row.size(), empty_cell);
  for (std::size_t at = 0; at < row.size();) {
    std::size_t same = 0;
    while (at + same < row.size() && row[at + same] == previous[at + same]) ++same;
    if (same > 0) {
      put_varint(2 * same - 1, bytes);
      at += same;
    } else {
      put_varint(row[at] == empty_cell ? 0 : 2 * (zigzag(row[at] - zero_if_empty(previous[at])) + 1), bytes);
      previous[at] = row[at];
      ++at;
    }
  }
}

bool unpack_row(std::string_view& bytes, std::span<Cell> row) {
  std::size_t at = 0;
  while (at < row.size()) {
    const auto number = take_varint(bytes);
    if (!number) return false;
    if (*number % 2 == 1) {
      at += *number / 2 + 1;
    } else if (*number == 0) {
      row[at++] = empty_cell;
    } else {
      const Cell cell = zero_if_empty(row[at]) + unzigzag(*number / 2 - 1);
      if (cell > largest_cell || cell < -largest_cell) return false;
      row[at++] = cell;
    }
  }
  return at == row.size();
}

}  // namespace blomers::history
