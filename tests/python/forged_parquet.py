"""Parquet files that no writer would make, put together from their Thrift structs."""

import struct

INT64, BYTE_ARRAY, FIXED = 2, 6, 7
REQUIRED, OPTIONAL, REPEATED = 0, 1, 2
PLAIN, RLE, DELTA_LENGTHS, DELTA_PREFIXES, CODES = 0, 3, 6, 7, 8
NONE, SNAPPY, GZIP, BROTLI, LZ4, ZSTD = 0, 1, 2, 4, 5, 6


class Long(int):
    """Thrift tells a 64-bit integer from a 32-bit one."""


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def encode(value):
    """The kind and the bytes of a value. A dict from field ids is a struct."""
    if isinstance(value, int):
        return 6 if isinstance(value, Long) else 5, varint(value << 1 ^ value >> 63)
    if isinstance(value, bytes):
        return 8, varint(len(value)) + value
    if isinstance(value, list):
        kinds, items = zip(*map(encode, value), strict=True)
        return 9, bytes([0xF0 | kinds[0]]) + varint(len(items)) + b"".join(items)
    fields, last = [], 0
    for number, (kind, field) in sorted((n, encode(field)) for n, field in value.items()):
        fields.append(bytes([number - last << 4 | kind]) + field)
        last = number
    return 12, b"".join(fields) + b"\0"


def run_of(value, times):
    """`value`, of a byte at most, repeated in the run-length encoding."""
    return varint(times << 1) + bytes([value])


def sized(content):
    return struct.pack("<I", len(content)) + content


def deltas(count, first, step=0):
    """`count` evenly spaced numbers in the delta encoding."""
    header = varint(1 << 30) + varint(1) + varint(count) + varint(first << 1)
    return header + varint(step << 1) + b"\0"


def data_page(content, values, encoding=PLAIN, size=None):
    about = {1: values, 2: encoding, 3: RLE, 4: RLE}
    return encode({1: 0, 2: size or len(content), 3: len(content), 5: about})[1] + content


def dictionary_page(content, entries):
    return encode({1: 2, 2: len(content), 3: len(content), 7: {1: entries, 2: PLAIN}})[1] + content


def forged(
    pages,
    rows=1,
    *,
    kind=INT64,
    repetition=REQUIRED,
    codec=NONE,
    groups=0,
    length=0,
    total=None,
    values=None,
    encoding=PLAIN,
):
    """A file with one row group of one column `x`, which lies within so many `groups`."""
    leaf = {1: kind, 2: length, 3: repetition, 4: b"x"}
    schema = [{4: b"schema", 5: 1}, *[{3: REQUIRED, 4: b"g", 5: 1}] * groups, leaf]
    size = Long(len(pages))
    values = Long(values or max(rows, 1))
    about = {1: kind, 2: [encoding], 3: [b"x"], 4: codec, 5: values, 6: size, 7: size}
    group = {1: [{2: Long(4), 3: {**about, 9: Long(4)}}], 2: size, 3: Long(rows)}
    footer = encode({1: 1, 2: schema, 3: Long(rows if total is None else total), 4: [group]})[1]
    return b"PAR1" + pages + footer + struct.pack("<I", len(footer)) + b"PAR1"
