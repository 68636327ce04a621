// How a site looks for others, and how long it waits for them.
#pragma once

#include <vector>

#include "core/units.hpp"

namespace blomers::federation {

/// A fanout that leaves no neighbour out.
constexpr int all_neighbours = 16;
/// Twice the distance across 2,000 sites, since the first copy of a query may come by a detour.
constexpr int max_hops = 12;

/// One query, and the negotiation with those who answer it.
struct Round {
  int first_fanout = all_neighbours;  ///< at the origin
  int fanout = all_neighbours;
  int hop_limit = 1;
  bool relaxed = false;         ///< it takes the latest end that the job allows, not the one that it wants
  bool always_forward = false;  ///< as in a Query
};

struct Strategy {
  /// Each costs about four times the last, so a common need is met cheaply and a rare one in the end.
  std::vector<Round> rounds{{3, 1, 3},
                            {all_neighbours, 1, 6},
                            {all_neighbours, 2, 5, true},
                            {all_neighbours, all_neighbours, 7, true}};
  bool learn = true;         ///< ask first the sites that offered for the same kind before
  Seconds wait{1};           ///< for the offers of a round
  int attempts = 8;          ///< each goes through all the rounds
  Seconds attempt_pause{2};  ///< after the first attempt; it triples after each further one

  Seconds heartbeat{5};
  Seconds retry{1};             ///< the first pause before a message is sent again
  Seconds proposal_life{3600};  ///< must exceed the difference between sites' clocks
};

}  // namespace blomers::federation
