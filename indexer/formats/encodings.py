"""The encoding of a text file whose user named none."""

import codecs
import re

UTF8 = "utf-8"
# Left to choose among all encodings, a detector takes a short German file for Icelandic.
_ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("mac-roman", "cp932", "gb18030", "cp949"),
)
_XML_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding=[\"']([\w.-]+)")


def is_utf8(sample: bytes) -> bool:
    """Whether the bytes are UTF-8, but for damage that is rarer than their sound non-ASCII characters."""
    sound = codecs.getincrementaldecoder("utf-8")("ignore")
    text = sound.decode(sample)
    damaged = len(sample) - len(text.encode()) - len(sound.getstate()[0])
    others = len(text) - len(text.encode("ascii", "ignore"))
    return sample.isascii() or sample.startswith(codecs.BOM_UTF8) or (others > 0 and damaged <= others)


def encoding_of(head: bytes, sample: bytes) -> str:
    """From the file's start, where XML declares it, and a sample that has some bytes beyond ASCII.

    A detector would take UTF-8 with one damaged byte for another encoding, and so spoil every record.
    """
    if b"\0" not in sample[:1000] and is_utf8(sample):
        return UTF8
    declared = _XML_ENCODING.match(head)
    if declared and not declared[1].lower().startswith(b"utf"):
        return declared[1].decode()
    import chardet

    found = chardet.detect(sample, max_bytes=len(sample), include_encodings=_ENCODINGS)
    return found["encoding"] or "Windows-1252"
