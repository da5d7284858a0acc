"""Row-wise operations on sparse matrices. Values are float32 and indices int32 throughout."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from analyzers.kernels import Kernel, in_parallel, spans

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any
"""A `scipy.sparse.csr_array`, which has no type annotations of its own."""

_ROWS_AT_ONCE = 2048
_EMPTY = csr_array((0, 0), dtype=np.float32)


def from_rows(starts: Array, columns: Array, values: Array | None, width: int) -> Matrix:
    """The matrix whose row r has the entries `starts[r]:starts[r + 1]`; ones where `values` is None."""
    # The constructor's checks would be a third of the time for one record, and it copies a view of a mapped
    # file, which processes could then no longer share.
    matrix = csr_array.__new__(csr_array)
    matrix.__dict__.update(_EMPTY.__dict__, _shape=(len(starts) - 1, int(width)))
    matrix.data = np.ones(len(columns), np.float32) if values is None else np.asarray(values, np.float32)
    matrix.indices, matrix.indptr = np.asarray(columns, np.int32), np.asarray(starts, np.int32)
    return matrix


def from_entries(rows: Array, columns: Array, values: Array | None, shape: tuple[int, int]) -> Matrix:
    """The matrix with these entries, in any order. Repeated ones are summed."""
    data = np.ones(len(rows), np.float32) if values is None else values.astype(np.float32, copy=False)
    return csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def summed(starts: Array, columns: Array, values: Array | None, width: int) -> Matrix:
    """As `from_rows`, where a row may have a column several times. The arrays given are left as they are."""
    matrix = from_rows(starts.copy(), columns.copy(), None if values is None else values.copy(), width)
    matrix.sum_duplicates()
    return matrix


def starts_of(lengths: Array | list[int]) -> Array:
    """Where each of several consecutive runs starts, and where the last ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=starts[1:])
    return starts


def row_lengths(matrix: Matrix) -> Array:
    lengths: Array = matrix.indptr[1:] - matrix.indptr[:-1]
    return lengths


def row_of_entries(matrix: Matrix) -> Array:
    """The row of each stored entry."""
    return np.arange(matrix.shape[0], dtype=np.int32).repeat(row_lengths(matrix))


def ranges(starts: Array, lengths: Array) -> Array:
    """The concatenation of `range(start, start + length)` for each start and length."""
    offsets = starts_of(lengths)
    positions: Array = np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths)
    return positions


def with_values(matrix: Matrix, values: Array | None) -> Matrix:
    """The same entries with other values; ones where `values` is None."""
    return from_rows(matrix.indptr, matrix.indices, values, matrix.shape[1])


def where(matrix: Matrix, keep: Array) -> Matrix:
    """The entries for which `keep` is true."""
    (kept,) = keep.nonzero()
    return from_rows(
        kept.searchsorted(matrix.indptr), matrix.indices[kept], matrix.data[kept], matrix.shape[1]
    )


def take_rows(matrix: Matrix, rows: Array, width: int | None = None) -> Matrix:
    """These rows, with their entries in the same order. A row of -1, or past the end, is empty."""
    inside = (rows >= 0) & (rows < matrix.shape[0])
    starts = matrix.indptr[rows * inside]
    lengths = matrix.indptr[(rows + 1) * inside] - starts
    at = ranges(starts, lengths)
    return from_rows(starts_of(lengths), matrix.indices[at], matrix.data[at], width or matrix.shape[1])


def reduce_rows(operation: np.ufunc, matrix: Matrix, values: Array) -> Array:
    """`operation` over the values of each row's entries; 0 for an empty row."""
    filled = row_lengths(matrix) > 0
    result = np.zeros(matrix.shape[0], np.float32)
    result[filled] = operation.reduceat(values, matrix.indptr[:-1][filled])
    return result


def divide_rows(matrix: Matrix, divisors: Array) -> Matrix:
    return with_values(matrix, matrix.data / np.maximum(divisors, 1e-12).repeat(row_lengths(matrix)))


def unit_rows(matrix: Matrix) -> Matrix:
    """Each row scaled to length 1."""
    return divide_rows(matrix, np.sqrt(reduce_rows(np.add, matrix, matrix.data**2)))


def row_shares(matrix: Matrix) -> Matrix:
    """Each row scaled to sum to 1."""
    return divide_rows(matrix, reduce_rows(np.add, matrix, matrix.data))


def column_counts(matrix: Matrix) -> Array:
    """How many entries each column has."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def transposed(matrix: Matrix) -> Matrix:
    return matrix.T.tocsr()


def best_first(matrix: Matrix) -> Matrix:
    """Each row's entries from the largest down; equal ones by column."""
    order = np.lexsort((matrix.indices, -matrix.data, row_of_entries(matrix)))
    return from_rows(matrix.indptr, matrix.indices[order], matrix.data[order], matrix.shape[1])


def places(matrix: Matrix) -> Array:
    """Each entry's place in its row, from 0."""
    place: Array = np.arange(len(matrix.data)) - matrix.indptr[:-1].repeat(row_lengths(matrix))
    return place


def cutoff(keys: Array, count: int, wanted: int, slack: int) -> int:
    """A number that `wanted` of the first `count` keys reach, or up to `slack` fewer.

    Keys are distinct and not negative. It bisects on the value: counting is vectorized, and so beats a heap.
    """
    if count <= wanted:
        return 0
    low = high = keys[0]
    for at in range(count):
        low, high = min(low, keys[at]), max(high, keys[at])
    while True:
        middle = high - (high - low) // 2
        reaching = 0
        for at in range(count):
            reaching += keys[at] >= middle
        if wanted - slack <= reaching <= wanted or middle == low:
            return middle  # type: ignore[no-any-return]
        if reaching > wanted:
            low = middle
        else:
            high = middle - 1


LAST_COLUMN = 2**31 - 1


def _top_product(
    a_starts: Array, a_columns: Array, a_values: Array, b_starts: Array, b_columns: Array, b_values: Array,
    width: int, wanted: int,
) -> tuple[Array, Array, Array]:  # fmt: skip
    rows = len(a_starts) - 1
    lengths = np.zeros(rows, np.int64)
    columns, values = np.empty(rows * wanted + 1, np.int32), np.empty(rows * wanted + 1, np.int32)
    sums, seen = np.zeros(width, np.float32), np.zeros(width, np.uint8)
    bits = sums.view(np.int32)  # positive floats sort as their bits do
    touched, keys = np.empty(width + 1, np.uint32), np.empty(width + 1, np.int64)
    written = 0
    for row in range(rows):
        count = 0
        for at in range(a_starts[row], a_starts[row + 1]):
            weight, inner = a_values[at], a_columns[at]
            for entry in range(np.uint64(b_starts[inner]), np.uint64(b_starts[inner + 1])):
                column = b_columns[entry]
                sums[column] += weight * b_values[entry]
                touched[count] = column
                count += seen[column] == 0
                seen[column] = 1
        positive = 0
        for at in range(count):
            column = touched[at]
            keys[positive] = np.int64(bits[column]) << 32 | (LAST_COLUMN - np.int64(column))
            positive += bits[column] > 0
            sums[column], seen[column] = 0, 0
        least, first = cutoff(keys, positive, wanted, 0), written
        for at in range(positive):
            columns[written], values[written] = LAST_COLUMN - (keys[at] & LAST_COLUMN), keys[at] >> 32
            written += keys[at] >= least
        lengths[row] = written - first
    return lengths, columns[:written].copy(), values[:written].copy().view(np.float32)


def _pair_products(
    a_starts: Array, a_columns: Array, a_values: Array, b_starts: Array, b_columns: Array, b_values: Array,
    width: int, a_rows: Array, b_rows: Array,
) -> Array:  # fmt: skip
    products, dense = np.zeros(len(a_rows), np.float32), np.zeros(width, np.float32)
    spread = -1
    for pair in range(len(a_rows)):
        if a_rows[pair] != spread:
            if spread >= 0:
                for at in range(a_starts[spread], a_starts[spread + 1]):
                    dense[a_columns[at]] = 0
            spread = a_rows[pair]
            for at in range(a_starts[spread], a_starts[spread + 1]):
                dense[a_columns[at]] = a_values[at]
        row, total = b_rows[pair], np.float32(0)
        if row < len(b_starts) - 1:
            for entry in range(np.uint64(b_starts[row]), np.uint64(b_starts[row + 1])):
                total += dense[b_columns[entry]] * b_values[entry]
        products[pair] = total
    return products


TOP_PRODUCT = Kernel(_top_product, cutoff)
PAIR_PRODUCTS = Kernel(_pair_products)


def read_only(array: Array, dtype: type) -> Array:
    """One type for arrays in memory and on disk, so that a kernel is compiled once."""
    view: Array = np.ascontiguousarray(array, dtype).view()
    view.setflags(write=False)
    return view


def kernel_arrays(matrix: Matrix) -> tuple[Array, Array, Array]:
    """A matrix as kernels take it. Unsigned columns spare numba its check for negative indices."""
    columns = read_only(matrix.indices, np.int32).view(np.uint32)
    return read_only(matrix.indptr, np.int32), columns, read_only(matrix.data, np.float32)


def top_product(a: Matrix, b: Matrix, wanted: int) -> Matrix:
    """The largest positive entries of each row of `a @ b`, in no order. Of equal ones, the first columns."""
    width = b.shape[1]
    wanted = min(wanted, width)
    if not wanted:  # the kernel has no cutoff above the largest key
        return csr_array((a.shape[0], width), dtype=np.float32)
    (a_starts, *a_entries), b_arrays = kernel_arrays(a), kernel_arrays(b)
    sample = a.indices[:100_000]
    loop = TOP_PRODUCT.for_steps(2 * int((b.indptr[sample + 1] - b.indptr[sample]).sum()) + a.nnz)

    def part(rows: slice) -> Any:
        return loop(a_starts[rows.start : rows.stop + 1], *a_entries, *b_arrays, width, wanted)

    parts = in_parallel(part, spans(a.shape[0], _ROWS_AT_ONCE))
    lengths, columns, values = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    return from_rows(starts_of(lengths), columns, values, width)


def largest(matrix: Matrix, wanted: int) -> Matrix:
    """The largest positive entries of each row, in no order."""
    if row_lengths(matrix).max(initial=0) <= wanted:
        return where(matrix, matrix.data > 0)
    # Multiplying by the identity costs its width, so a few wide rows are narrowed to their entries first.
    narrow = matrix.nnz < matrix.shape[1] // 8
    used, columns = np.unique(matrix.indices, return_inverse=True) if narrow else (None, matrix.indices)
    width = matrix.shape[1] if used is None else len(used)
    identity = from_rows(np.arange(width + 1), np.arange(width), None, width)
    top = top_product(from_rows(matrix.indptr, columns, matrix.data, width), identity, wanted)
    return top if used is None else from_rows(top.indptr, used[top.indices], top.data, matrix.shape[1])


def pair_products(a: Matrix, b: Matrix, a_rows: Array, b_rows: Array) -> Array:
    """The dot product of `a[i]` and `b[j]` for each i and j; 0 for a row past the end of `b`.

    It is fastest with equal `a_rows` together, and the shorter rows in `b`.
    """
    loop = PAIR_PRODUCTS.for_steps(len(a_rows) * (1 + b.nnz // max(b.shape[0], 1)))
    arrays, width = (*kernel_arrays(a), *kernel_arrays(b)), max(a.shape[1], b.shape[1])
    a_rows, b_rows = read_only(a_rows, np.int32), read_only(b_rows, np.int32)
    parts = spans(len(a_rows), 128 * _ROWS_AT_ONCE)
    return np.concatenate(in_parallel(lambda at: loop(*arrays, width, a_rows[at], b_rows[at]), parts))


def find(sorted_keys: Array, keys: Array) -> Array:
    """Where each key stands in `sorted_keys`, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    at: Array = sorted_keys.searchsorted(keys)
    at[sorted_keys.take(at, mode="clip") != keys] = -1
    return at


def pick(values: Array, positions: Array, missing: float = 0) -> Array:
    """`values[positions]`, with `missing` for a position of -1 or past the end."""
    if not len(values):
        return np.full(len(positions), missing, values.dtype)
    picked = values.take(positions, mode="clip")
    picked[(positions < 0) | (positions >= len(values))] = missing
    return picked


def entry_keys(rows: Array, columns: Array) -> Array:
    """One number for each (row, column), which sorts by row and then by column."""
    keys: Array = rows.astype(np.int64) << 32 | columns
    return keys


def values_at(matrix: Matrix, rows: Array, columns: Array) -> Array:
    """The matrix's value at each (row, column); 0 where it has none."""
    keys = entry_keys(row_of_entries(matrix), matrix.indices)
    order = keys.argsort()
    return pick(matrix.data[order], find(keys[order], entry_keys(rows, columns)))


def stacked(matrices: list[Matrix]) -> Matrix:
    """The rows of all these matrices."""
    return vstack(matrices, format="csr")


def side_by_side(matrices: list[Matrix]) -> Matrix:
    """The columns of all these matrices."""
    return hstack(matrices, format="csr")
