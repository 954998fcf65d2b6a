//! Edges between chunks, which only a small chunk size can put everywhere.

use fullpass_core::{Field, Result, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::JsonInput;
use crate::ReadOptions;
use crate::arrow::testing::{field, read, rows_of, survey};
use crate::storage::Location;

const RECORDS: [&str; 3] = [
    r#"{"a": 1, "b": [{"c": "}\"{"}, {}]}"#,
    "{\n\"b\": [{}\n,\n{\"c\": \"\\\\\"}]\n}",
    r#"{"a": 3}"#,
];

fn with_input<T>(text: &[u8], piece_bytes: usize, work: impl FnOnce(&JsonInput) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut input = JsonInput::new(&Location::from(file.path()), &ReadOptions::default()).unwrap();
    input.piece_bytes = piece_bytes;
    work(&input)
}

fn column(text: &[u8], piece_bytes: usize, field: &Field) -> Result<String> {
    let batches = with_input(text, piece_bytes, |input| read(input, std::slice::from_ref(field)))?;
    let rows = batches.iter().flat_map(|batch| rows_of(&batch.columns[0], &field.ty));
    Ok(Value::List(rows.collect()).to_string())
}

#[test]
fn every_layout_gives_the_same_rows_wherever_it_is_cut() {
    let array = format!("\u{feff}\n[\n{}\n]\n", RECORDS.join(",\n"));
    for text in [RECORDS.join("\n"), RECORDS.join("\r\n\r\n"), RECORDS.concat(), array] {
        for piece_bytes in 8..text.len() {
            let found = column(text.as_bytes(), piece_bytes, &field("b.c", "string[*]?"));
            assert_eq!(found.unwrap(), r#"[["}\"{", null], [null, "\\"], null]"#);
        }
    }
}

#[test]
fn an_error_names_its_line_wherever_the_file_is_cut() {
    let text = format!("{}\n\n{{\"a\": \"x\"}}\n", RECORDS.join("\n"));
    for piece_bytes in 8..text.len() {
        let error = column(text.as_bytes(), piece_bytes, &field("a", "int64?")).unwrap_err();
        assert_eq!(error.message(), "line 9: expected int64, found \"x\"");
    }
}

#[test]
fn an_array_that_is_cut_short_is_an_error() {
    let text = format!("[{}]", RECORDS.join(","));
    for end in 1..text.len() {
        assert!(column(&text.as_bytes()[..end], 16, &field("a", "int64?")).is_err(), "{end}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn garbled_text_gives_rows_or_a_located_error(at: prop::sample::Index, byte in 0..128_u8) {
        let mut text = RECORDS.join("\n").into_bytes();
        *at.get_mut(&mut text) = byte;
        if let Err(error) = with_input(&text, 32, |input| survey(input)) {
            prop_assert!(error.message().starts_with("line"), "{error}");
        }
    }
}
