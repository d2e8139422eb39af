"""Writes PNG files without the product's help."""

import struct
import zlib


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(samples, bits, extra=b"", size=None):
    rows, columns, channels = samples.shape
    header = struct.pack(">IIBBBBB", *(size or (columns, rows)), bits, [0, 4, 2, 6][channels - 1], 0, 0, 0)
    lines = b"".join(b"\0" + row.astype(f">u{bits // 8}").tobytes() for row in samples)
    body = chunk(b"IHDR", header) + extra + chunk(b"IDAT", zlib.compress(lines)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + body
