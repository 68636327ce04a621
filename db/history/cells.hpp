// Compresses rows of integers with delta, run-length and zigzag varint (LEB128) encoding.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::history {

using Cell = std::int64_t;
constexpr Cell empty_cell = std::numeric_limits<Cell>::min();
constexpr Cell largest_cell = Cell{1} << 60;

/// Appends `row` to `bytes`, and makes it the `previous` one, which starts with no cells.
///
/// The stored form is a list of LEB128 numbers. 0 empties a cell. An odd number 2n + 1 leaves n + 1 cells
/// as they were. An even number 2n adds the zigzag difference n - 1, an empty cell counting as zero.
void pack_row(std::span<const Cell> row, std::vector<Cell>& previous, std::string& bytes);

/// Turns `row`, which starts as empty cells, into the next one. False at the end, or at bytes that
/// `pack_row` cannot have made.
bool unpack_row(std::string_view& bytes, std::span<Cell> row);

}  // namespace blomers::history
