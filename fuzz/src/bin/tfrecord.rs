//! TFRecord framing, plain and gzipped.
//!
//! The first byte says whether the rest is a file as it is, or pieces to be given valid checksums.
#![no_main]

use fullpass_fuzz::{accepted, file, framed, header, unwind_panics};
use fullpass_io::{looks_like_tfrecord, read_records};

libfuzzer_sys::fuzz_target!(init: unwind_panics(), |input: &[u8]| {
    match input {
        [mode, rest @ ..] if mode % 2 == 1 => check(&assemble(rest)),
        [_, rest @ ..] => check(rest),
        [] => {}
    }
});

/// Each piece becomes a record, a header of any length, or loose bytes.
fn assemble(input: &[u8]) -> Vec<u8> {
    let piece = |piece: &[u8]| match piece {
        [0, rest @ ..] => header(rest.iter().fold(0, |n, &byte| n << 8 | u64::from(byte))),
        [1, rest @ ..] => rest.to_vec(),
        record => framed(record),
    };
    input.split(|&byte| byte == b'|').flat_map(piece).collect()
}

fn check(bytes: &[u8]) {
    let Some(records) = accepted(read_records(file("records", bytes))) else { return };
    if looks_like_tfrecord(bytes) {
        assert_eq!(records.iter().flat_map(framed).collect::<Vec<_>>(), bytes);
    }
}
