"""The memory that growing a tree works in, allocated once for a whole forest.

Rows are cut into chunks, and a tree's sampled features into blocks of 16. One chunk of one block
fits the second-level cache, and one block's histogram the first.

A row's gradient and hessian are one int64, a *pair*: gradient × 2³² + hessian. The scale keeps
every sum of either under 2³¹, so one addition sums both, exactly and in any order.
"""

from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from glassward.models.student.kernels.board import BOARD_SIZE
from glassward.models.student.kernels.lanes import LANES

CHUNK = 1 << 15
MAX_ROWS = (1 << 30) - 1
SAMPLED, RESTING = 0, 1

NODE = np.dtype(
    [
        ("pair", np.int64),  # summed over the node's sampled rows
        ("left", np.int64),  # -1 at a leaf; the right child is the next node
        ("feature", np.int64),
        ("last_bin", np.int64),  # bins 1 to this go left
        ("missing_left", np.int64),
        ("slot", np.int64),  # which histogram is this node's
        ("gain", np.float64),
        ("cover", np.float64),
        ("value", np.float64),
    ]
)

TREE = np.dtype(
    [
        ("learning_rate", np.float64),
        ("subsample", np.float64),
        ("min_child_weight", np.float64),
        ("reg_lambda", np.float64),
        ("least_gain", np.float64),
        ("heaviest", np.float64),  # the largest row weight
        ("gradient_unit", np.float64),  # what 1 in a pair stands for, in this tree
        ("hessian_unit", np.float64),
        ("least_hessian", np.int64),  # min_child_weight in those units
        ("salt", np.uint64),
        ("max_depth", np.int64),
        ("level_start", np.int64),  # the deepest level is nodes level_start .. n_nodes - 1
        ("n_nodes", np.int64),
        ("n_slots", np.int64),
        ("n_builds", np.int64),
        ("depth", np.int64),  # of the deepest level
        ("phase", np.int64),  # what `grow_tree` does next
        ("sharded", np.int64),  # whether other workers hold further rows
    ]
)


class Workspace(NamedTuple):
    bins: NDArray[np.uint8]  # (feature, row)
    target: NDArray[np.float64]  # (row,)
    weight: NDArray[np.float64]  # (row,) as a share of the heaviest
    keys: NDArray[np.uint64]  # (row,)
    odds: NDArray[np.float64]  # (row,) under the trees so far
    order: NDArray[np.uint16]  # (row,) each chunk's rows, counted from its start, grouped by node
    pairs: NDArray[np.int64]  # (row,) in step with `order`
    spans: NDArray[np.int64]  # (chunk, node, SAMPLED or RESTING, start or stop) within `order`
    sums: NDArray[np.int64]  # (chunk, 3) of |gradient|, of hessian, and of pairs
    spare_order: NDArray[np.uint16]  # (thread, CHUNK)
    spare_pairs: NDArray[np.int64]  # (thread, CHUNK)
    features: NDArray[np.int64]  # (sampled feature,)
    bonus: NDArray[np.float64]  # (sampled feature,) the causal terms of the split score
    starts: NDArray[np.int64]  # (block, lane) where each feature begins in the flat `bins`
    heights: NDArray[np.int64]  # (block,) bins in use
    packed: NDArray[np.uint8]  # (block, row × lane)
    histograms: NDArray[np.int64]  # (slot, block, bin × lane) of pairs
    builds: NDArray[np.int64]  # (build, 2) a node to sum from rows, and its sibling or -1
    scores: NDArray[np.float32]  # (node in level, sampled feature) of each feature's best split
    splits: NDArray[np.int32]  # (node in level, block, 4 × lane) and that split
    nodes: NDArray[np.void]  # (node,) of NODE
    tree: NDArray[np.void]  # (1,) of TREE
    board: NDArray[np.int64]


def allocate(
    bins: NDArray[np.uint8],
    target: NDArray[np.float64],
    weight: NDArray[np.float64],
    keys: NDArray[np.uint64],
    *,
    n_sampled: int,
    height: int,
    max_depth: int,
    threads: int,
    all_rows: int,
) -> Workspace:
    """Room for trees on `n_sampled` features of at most `height` bins."""
    rows = len(target)
    chunks, blocks = -(-rows // CHUNK), -(-n_sampled // LANES)
    width = min(1 << (max_depth - 1), all_rows)
    nodes = 4 * width
    return Workspace(
        bins=bins,
        target=target,
        weight=weight,
        keys=keys,
        odds=_zeros(np.float64, rows),
        order=_zeros(np.uint16, rows),
        pairs=_zeros(np.int64, rows),
        spans=_zeros(np.int64, chunks, nodes, 2, 2),
        sums=_zeros(np.int64, chunks, 3),
        spare_order=_zeros(np.uint16, threads, CHUNK),
        spare_pairs=_zeros(np.int64, threads, CHUNK),
        features=_zeros(np.int64, n_sampled),
        bonus=_zeros(np.float64, n_sampled),
        starts=_zeros(np.int64, blocks, LANES),
        heights=_zeros(np.int64, blocks),
        packed=_zeros(np.uint8, blocks, -(-rows // 4) * 4 * LANES),
        histograms=_zeros(np.int64, width, blocks, height * LANES),
        builds=_zeros(np.int64, width, 2),
        scores=_zeros(np.float32, width, blocks * LANES),
        splits=_zeros(np.int32, width, blocks, 4 * LANES),
        nodes=_zeros(NODE, nodes),
        tree=_zeros(TREE, 1),
        board=_zeros(np.int64, BOARD_SIZE),
    )


def _zeros(dtype: DTypeLike, *shape: int) -> NDArray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)
