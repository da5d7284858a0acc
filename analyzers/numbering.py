"""Number the words of many texts.

Cutting at white space is far faster than finding words, so words are found once in each distinct chunk.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from analyzers import terms
from analyzers.kernels import Kernel
from analyzers.sparse import Array, ranges, read_only, starts_of

_SPACE, _LINE_END = 32, 10


def _number_chunks(text: Array, slots: int) -> tuple[Array, Array, Array]:
    """Where each chunk ends, its number, and the distinct chunks as lines. The text ends with a space."""
    ends, numbers = np.empty(len(text) // 2, np.int32), np.empty(len(text) // 2, np.int32)
    lines, written = np.empty(len(text), np.uint8), 0
    table = np.zeros((slots, 2), np.int32)  # a hash table: a chunk's number from 1, and its start in `lines`
    chunks = distinct = start = code = 0
    for end in range(len(text)):
        if text[end] > _SPACE:
            code = (code * 1_000_003 + int(text[end])) & 0xFFFFFFFFFF
            continue
        size, slot = end - start, (code ^ code >> 19) & (slots - 1)
        while size and table[slot, 0]:
            known, same = table[slot, 1], 0
            while same < size and lines[known + same] == text[start + same]:
                same += 1
            if same == size and lines[known + size] == _LINE_END:
                break
            slot = (slot + 1) & (slots - 1)
        if size:
            if not table[slot, 0]:
                distinct += 1
                if 4 * distinct > 3 * slots:
                    return ends[:0], numbers[:0], lines[:1]
                table[slot, 0], table[slot, 1] = distinct, written
                for at in range(size):
                    lines[written + at] = text[start + at]
                lines[written + size] = _LINE_END
                written += size + 1
            ends[chunks], numbers[chunks] = end, table[slot, 0] - 1
            chunks += 1
        start, code = end + 1, 0
    return ends[:chunks], numbers[:chunks], lines[:written]


NUMBER_CHUNKS = Kernel(_number_chunks)


def numbered_words(parts: Sequence[str], digits: bool) -> tuple[Array, Array, list[str]]:
    """The number of each word of some texts, how many words each text has, and the distinct words."""
    encoded = [part.encode("utf-8", "replace") for part in parts]
    text = read_only(np.frombuffer(b" ".join([*encoded, b""]), np.uint8), np.uint8)
    loop, slots = NUMBER_CHUNKS.for_steps(2 * len(text)), 1 << (len(text) // 40 + 512).bit_length()
    ends, chunks, lines = loop(text, slots)
    while len(lines) and not len(chunks):  # the table was too small
        slots *= 4
        ends, chunks, lines = loop(text, slots)
    numbers = defaultdict(count().__next__, {terms.LINE_END: -1})
    found = terms.words_and_line_ends(terms.fold(str(lines.data, "utf-8")), digits)
    words = np.fromiter(map(numbers.__getitem__, found), np.int32, len(found))
    line_ends = np.flatnonzero(words < 0)
    sizes = np.diff(line_ends, prepend=-1) - 1
    first_chunks = ends.searchsorted(starts_of([len(part) + 1 for part in encoded]))
    tokens = words[ranges((line_ends - sizes)[chunks], sizes[chunks])]
    return tokens, np.diff(starts_of(sizes[chunks])[first_chunks]), list(numbers)[1:]
