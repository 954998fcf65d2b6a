"""tf.Example and TFRecord in plain Python, so that checks share no code with the product."""

import gzip
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Row = dict[str, list[Any]]


def _crc_entry(value: int) -> int:
    for _ in range(8):
        value = (value >> 1) ^ (0x82F63B78 if value & 1 else 0)
    return value


_CRC_TABLE = [_crc_entry(byte) for byte in range(256)]


def _masked_crc(data: bytes) -> bytes:
    crc = 0xFFFFFFFF
    for byte in data:
        crc = _CRC_TABLE[(crc ^ byte) & 0xFF] ^ (crc >> 8)
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", (((crc >> 15) | (crc << 17)) + 0xA282EAD8) & 0xFFFFFFFF)


def write_records(path: Path, records: Iterable[bytes]) -> None:
    with path.open("wb") as out:
        for record in records:
            length = struct.pack("<Q", len(record))
            out.write(length + _masked_crc(length) + record + _masked_crc(record))


def read_records(path: Path) -> Iterator[bytes]:
    data = path.read_bytes()
    if path.suffix == ".gz":
        data = gzip.decompress(data)
    at = 0
    while at < len(data):
        (length,) = struct.unpack_from("<Q", data, at)
        record = data[at + 12 : at + 12 + length]
        if data[at + 12 + length : at + 16 + length] != _masked_crc(record):
            raise ValueError(f"{path.name}: wrong checksum in the record at byte {at}")
        yield record
        at += 16 + length


def _varint(value: int) -> bytes:
    value &= 2**64 - 1
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out) + bytes([value])


def _field(number: int, payload: bytes) -> bytes:
    return _varint(number << 3 | 2) + _varint(len(payload)) + payload


def _encode_feature(values: list[Any]) -> bytes:
    if not values:
        return b""
    if isinstance(values[0], str):
        return _field(1, b"".join(_field(1, v.encode(errors="surrogateescape")) for v in values))
    if isinstance(values[0], float):
        return _field(2, _field(1, struct.pack(f"<{len(values)}f", *values)))
    return _field(3, _field(1, b"".join(map(_varint, values))))


def encode_example(row: Row) -> bytes:
    """A list's first value gives its type. A list of lists is a SequenceExample feature list."""
    context = sequences = b""
    for name, values in row.items():
        key = _field(1, name.encode())
        if values and isinstance(values[0], list):
            steps = b"".join(_field(1, _encode_feature(step)) for step in values)
            sequences += _field(1, key + _field(2, steps))
        else:
            context += _field(1, key + _field(2, _encode_feature(values)))
    return _field(1, context) + (_field(2, sequences) if sequences else b"")


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value, at


def _fields(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each field's number and raw payload, packed or not."""
    at = 0
    while at < len(data):
        tag, start = _read_varint(data, at)
        if tag & 7 == 2:
            length, start = _read_varint(data, start)
            at = start + length
        else:
            at = start + 4 if tag & 7 == 5 else _read_varint(data, start)[1]
        yield tag >> 3, data[start:at]


def _decode_feature(data: bytes) -> list[Any]:
    values: list[Any] = []
    for kind, body in _fields(data):
        for _, payload in _fields(body):
            if kind == 1:
                values.append(payload.decode(errors="surrogateescape"))
            elif kind == 2:
                values.extend(struct.unpack(f"<{len(payload) // 4}f", payload))
            else:
                at = 0
                while at < len(payload):
                    value, at = _read_varint(payload, at)
                    values.append(value - 2**64 if value >= 2**63 else value)
    return values


def decode_example(record: bytes) -> Row:
    """Empty features are left out: a reader cannot tell them from absent ones."""
    row = {}
    for _, entry in _fields(dict(_fields(record)).get(1, b"")):
        parts = dict(_fields(entry))
        if values := _decode_feature(parts.get(2, b"")):
            row[parts[1].decode()] = values
    return dict(sorted(row.items()))
