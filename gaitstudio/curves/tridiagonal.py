"""Many small tridiagonal systems, open or closed into rings, solved together within limits."""

from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats, Ints

# Each round squares the pull of the neighbours, which starts at a half or less: six leave under 1e-19.
REDUCTION_ROUNDS = 6
MIN_COUPLING = 1e-15
MAX_RELEASES = 2  # for each unknown, so that pinning and releasing must end


class Chains(NamedTuple):
    """Row i says: x[i] = base[i] + back[i] * x[before[i]] + ahead[i] * x[after[i]].

    A row without a neighbour on one side has a zero weight there, and any valid index.
    """

    base: Floats
    back: Floats
    ahead: Floats
    before: Ints
    after: Ints


def solve(chains: Chains) -> Floats:
    """Parallel cyclic reduction: every row takes in its neighbours' rows, and then refers to their neighbours."""
    base, back, ahead, before, after = chains
    for _ in range(REDUCTION_ROUNDS):
        if np.abs(back).max() + np.abs(ahead).max() < MIN_COUPLING:
            break
        scale = 1 / (1 - back * ahead[before] - ahead * back[after])
        base = (base + back * base[before] + ahead * base[after]) * scale
        back, ahead = back * back[before] * scale, ahead * ahead[after] * scale
        before, after = before[before], after[after]
    return base


def solve_within(chains: Chains, low: Floats, high: Floats, runs: Ints) -> Floats:
    """Solve, pin what breaks its limits, and solve again. `runs` numbers the connected groups of rows.

    In each run, overshoots are pinned before values that only point the wrong way (whose limit is zero).
    """
    result = found = solve(chains)
    places, pinned, releases = np.arange(len(low)), np.zeros(len(low), bool), np.zeros(len(low), np.uint8)
    run_count = runs.max() + 1

    def in_a_run_with(marked: Bools) -> Bools:
        hit = np.zeros(run_count, bool)
        hit[runs[marked]] = True
        return hit[runs]

    while True:
        allowed = np.minimum(np.maximum(found, low), high)
        broken = allowed != found
        overshoot = broken & (allowed != 0)
        pin, release = overshoot | (broken & ~in_a_run_with(overshoot)), pinned
        if pinned.any():
            wanted = chains.base + chains.back * found[chains.before] + chains.ahead * found[chains.after]
            pulled_in = ((wanted > found) & (found < high)) | ((wanted < found) & (found > low))
            release = pinned & pulled_in & (releases < MAX_RELEASES) & ~in_a_run_with(broken)
        rows = np.flatnonzero(in_a_run_with(pin | release))
        if not len(rows):
            return result
        # The other runs are settled, and are left behind.
        pinned, releases = ((pinned | pin) & ~release)[rows], (releases + release)[rows]
        renumbered = np.zeros(len(places), int)
        renumbered[rows] = np.arange(len(rows))
        base, back, ahead = chains.base[rows], chains.back[rows], chains.ahead[rows]
        before, after = renumbered[chains.before[rows]], renumbered[chains.after[rows]]
        chains = Chains(base, back, ahead, before, after)
        places, low, high, runs = places[rows], low[rows], high[rows], runs[rows]
        found = solve(Chains(np.where(pinned, allowed[rows], base), back * ~pinned, ahead * ~pinned, before, after))
        result[places] = found
