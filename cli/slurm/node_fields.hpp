// What sinfo and scontrol can say of a node.
#pragma once

#include "cli/client/batch/batch_queue.hpp"
#include "cli/slurm/columns.hpp"

namespace blomers::slurm {

std::span<const Field> node_fields();

/// One for each node that takes work, in each of its partitions: the default one first, then its location.
/// Cores that others are using count as "other".
std::vector<Row> node_rows(cli::BatchQueue& queue);

/// One row for nodes that `node_rows` gave: their names are listed, and their counts are added up.
Row merge_nodes(std::span<const Row* const> rows);

/// Whether `merge_nodes` makes one value of the field's values, even if they differ.
bool is_mergeable(std::string_view field);

}  // namespace blomers::slurm
