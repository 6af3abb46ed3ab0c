"""Growing one tree, level by level, as steps whose tasks any thread may take.

A task owns one chunk of rows or one block of features, so no result depends on who runs it.
"""

import math

import numpy as np

from glassward.models.student.kernels import board, histograms, rows, splits
from glassward.models.student.kernels.compiler import inner, kernel
from glassward.models.student.kernels.lanes import LANES
from glassward.models.student.kernels.workspace import CHUNK, SAMPLED, Workspace

MEASURE, SAMPLE, SEARCH, SCAN, ROUTE, UPDATE = np.arange(6)
BEGIN, DRAW, ROOT, BUILD, SPLIT = range(5)
GROWN, SUMS, HISTOGRAMS = range(3)
# Rounding adds under 1 a row, so sums scaled to this stay under 2³¹ for up to MAX_ROWS rows.
FULL_SCALE = float(1 << 30)
# Some tens of microseconds: a task still not done by then has probably lost its core.
PATIENCE = 200_000


@kernel
def grow_tree(work: Workspace) -> int:
    """Grow a tree into `work.nodes` and apply it to `work.odds`. Returns GROWN.

    On a shard of the rows it first returns SUMS or HISTOGRAMS, each time that those must be added
    up over all shards, and goes on from there when it is called again.
    """
    tree, chunks = work.tree[0], len(work.spans)
    while True:
        if tree.phase == BEGIN:
            _run(work, MEASURE, chunks)
            tree.phase, waiting = DRAW, SUMS
        elif tree.phase == DRAW:
            _set_scale(work)
            _run(work, SAMPLE, chunks)
            tree.phase, waiting = ROOT, SUMS
        elif tree.phase == ROOT:
            tree.level_start = tree.n_nodes = tree.depth = 0
            total = 0
            for chunk in range(chunks):
                total += work.sums[chunk, 2]
            _add_leaf(work, total)
            tree.phase = BUILD
            continue
        elif tree.phase == BUILD:
            _plan_builds(work, tree.depth)
            _run(work, SEARCH, len(work.heights))
            tree.phase, waiting = SPLIT, HISTOGRAMS
        else:
            if tree.sharded:
                _run(work, SCAN, len(work.heights))
            if _split_level(work):
                _run(work, ROUTE, chunks)
                tree.depth += 1
                if tree.depth < tree.max_depth:
                    tree.phase = BUILD
                    continue
            _run(work, UPDATE, chunks)
            tree.phase = BEGIN
            return GROWN
        if tree.sharded:
            return waiting


@kernel
def assist(work: Workspace, thread: int) -> None:
    """Take tasks until the board is closed."""
    while not board.read(work.board, board.CLOSED):
        _take_tasks(work, thread)
        board.give_way()


@inner
def _run(work: Workspace, step: int, tasks: int) -> None:
    board.post(work.board, step, tasks)
    _take_tasks(work, np.int64(0))
    waited = 0
    while board.read(work.board, board.DONE) < work.board[board.POSTED]:
        waited += 1
        if waited > PATIENCE:
            board.give_way()


@inner
def _take_tasks(work: Workspace, thread: int) -> None:
    while True:
        task = board.claim(work.board)
        if task < 0:
            return
        step = work.board[board.STEP]
        if step == MEASURE:
            rows.measure(work, task)
        elif step == SAMPLE:
            rows.sample(work, task, thread)
        elif step == SEARCH:
            _search(work, task)
        elif step == SCAN:
            for build in range(work.tree[0].n_builds):
                _scan_siblings(work, task, build)
        elif step == ROUTE:
            rows.route(work, task, thread)
        else:
            rows.update(work, task)
        board.add(work.board, board.DONE, 1)


@inner
def _set_scale(work: Workspace) -> None:
    tree = work.tree[0]
    gradients = hessians = 1
    for chunk in range(len(work.sums)):
        gradients += work.sums[chunk, 0]
        hessians += work.sums[chunk, 1]
    unit = tree.heaviest / (rows.FIXED_POINT * FULL_SCALE)
    tree.gradient_unit = gradients * unit
    # The floor keeps λ, counted in hessian units, small enough to square in float32.
    tree.hessian_unit = max(hessians * unit, tree.reg_lambda * 1e-15)
    least = min(tree.min_child_weight / tree.hessian_unit, 2 * FULL_SCALE)
    tree.least_hessian = max(math.ceil(least), 1)


@inner
def _add_leaf(work: Workspace, pair: int) -> None:
    tree = work.tree[0]
    node = work.nodes[tree.n_nodes]
    tree.n_nodes += 1
    node.pair, node.left = pair, -1
    node.feature = node.last_bin = node.missing_left = node.slot = 0
    node.gain, node.cover = 0.0, (pair & splits.LOWER) * tree.hessian_unit
    step = -(pair >> 32) * tree.gradient_unit / (node.cover + tree.reg_lambda)
    # Rounded as the saved model is, so that later trees correct the model that will be used.
    node.value = np.float32(tree.learning_rate * step) if node.cover > 0 else 0.0


@inner
def _plan_builds(work: Workspace, depth: int) -> None:
    """Of two siblings, sum the one with fewer rows. The other inherits the parent's histogram."""
    tree, nodes = work.tree[0], work.nodes
    if depth == 0:
        work.builds[0, 0], work.builds[0, 1] = 0, -1
        tree.n_builds = tree.n_slots = 1
        return
    # Nothing inherits from the last level, so its builds can share one slot, which stays cached.
    shared = depth == tree.max_depth - 1 and len(work.spans) == 1 and not tree.sharded
    tree.n_builds = 0
    for parent in range(tree.level_start):
        left = nodes[parent].left
        if left < tree.level_start:
            continue
        if splits.can_split(tree, nodes[left]) or splits.can_split(tree, nodes[left + 1]):
            lead = 0
            for chunk in range(len(work.spans)):
                span = work.spans[chunk, parent, SAMPLED]
                lead += 2 * work.spans[chunk, left, SAMPLED, 1] - span[0] - span[1]
            if tree.sharded:  # every shard must choose alike, and none knows the others' rows
                lead = (nodes[left].pair & splits.LOWER) - (nodes[left + 1].pair & splits.LOWER)
            small, large = (left + 1, left) if lead > 0 else (left, left + 1)
            nodes[small].slot, nodes[large].slot = tree.n_slots, nodes[parent].slot
            work.builds[tree.n_builds, 0], work.builds[tree.n_builds, 1] = small, large
            tree.n_builds += 1
            tree.n_slots += not shared


@inner
def _search(work: Workspace, block: int) -> None:
    """Build a block's histograms for this level, and scan each while it is still cached."""
    tree, nodes, packed = work.tree[0], work.nodes, work.packed[block]
    cells, chunks = work.heights[block] * LANES, len(work.spans)
    for chunk in range(chunks):
        first = chunk * CHUNK
        if tree.level_start == 0:
            histograms.pack(work.bins, work.starts[block], chunk, packed)
        for build in range(tree.n_builds):
            small = work.builds[build, 0]
            histogram = work.histograms[nodes[small].slot, block, :cells]
            if chunk == 0:
                histograms.clear(histogram)
            span = work.spans[chunk, small, SAMPLED]
            own = slice(first + span[0], first + span[1])
            histograms.accumulate(
                histogram, packed[first * LANES :], work.order[own], work.pairs[own]
            )
            if chunk == chunks - 1 and not tree.sharded:
                _scan_siblings(work, block, build)


@inner
def _scan_siblings(work: Workspace, block: int, build: int) -> None:
    tree, nodes, cells = work.tree[0], work.nodes, work.heights[block] * LANES
    built = work.histograms[nodes[work.builds[build, 0]].slot, block, :cells]
    for turn in range(2):
        index = work.builds[build, turn]
        if index < 0 or not splits.can_split(tree, nodes[index]):
            continue
        histogram = work.histograms[nodes[index].slot, block, :cells]
        if turn == 1:
            histograms.subtract(histogram, built)
        following = work.builds[min(build + turn, tree.n_builds - 1), 1 - turn]
        upcoming = work.histograms[nodes[max(following, 0)].slot, block]
        place = index - tree.level_start
        scores, found = work.scores[place, block * LANES :], work.splits[place, block]
        splits.scan(histogram, tree, nodes[index].pair, scores, found, upcoming)


@inner
def _split_level(work: Workspace) -> bool:
    """Add the next level, and say whether it has any node."""
    tree = work.tree[0]
    stop = tree.n_nodes
    for index in range(tree.level_start, stop):
        node = work.nodes[index]
        left = splits.choose(work, index) if splits.can_split(tree, node) else 0
        if left != 0:
            node.left, node.value = tree.n_nodes, 0.0
            _add_leaf(work, left)
            _add_leaf(work, node.pair - left)
    tree.level_start = stop
    return tree.n_nodes > stop
