//! Records, read from files as tensors.

use fullpass_core::ErrorKind;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::testing::{entry, example, field, floats, ints, read, sequence, texts};

#[test]
fn reads_features_in_any_order_and_the_last_of_a_name() {
    let (a, b, other) = (entry("a", &ints(&[-1])), entry("b", &texts(&["x"])), entry("", &[]));
    let again = entry("a", &ints(&[300]));
    let records = [
        example(&[&a, &b]),
        example(&[&b, &other, &a]),
        example(&[&a, &a, &again]),
        [example(&[&again, &b]), example(&[&a])].concat(),
        Vec::new(),
    ];
    let columns = read(&records, &[("b", "string?"), ("a", "int64?"), ("a", "float64[*]")]);
    let expected = [
        r#"["x", "x", null, "x", null]"#,
        "[-1, -1, 300, -1, null]",
        "[[-1.0], [-1.0], [300.0], [-1.0], []]",
    ];
    assert_eq!(columns.unwrap(), expected);
}

#[test]
fn reads_every_encoding_of_a_list() {
    let unknown = b"\x78\x01";
    let unpacked_ints = field(3, &[b"\x08\x01", &unknown[..], b"\x0a\x01\x02\x08\x03"].concat());
    let merged = [floats(&[9.0]), ints(&[1]), unknown.to_vec(), ints(&[2, 3])].concat();
    let unpacked_floats = field(2, b"\x0d\0\0\x80\x3f\x0a\0\x0d\0\0\0\x40\x0d\0\0\x40\x40");
    let value_first = field(1, &[field(2, &ints(&[1, 2, 3])), field(1, b"x")].concat());
    let features = [floats(&[1.0, 2.0, 3.0]), unpacked_ints, merged, unpacked_floats];
    let mut records = features.map(|feature| example(&[&entry("x", &feature)])).to_vec();
    records.push([unknown, &example(&[unknown, &value_first])[..]].concat());
    for record in records {
        assert_eq!(read(&[record], &[("x", "float32[3]")]).unwrap(), ["[[1.0, 2.0, 3.0]]"]);
    }
}

#[test]
fn an_empty_list_differs_from_a_missing_one_only_in_a_list() {
    let features = [ints(&[]), Vec::new(), ints(&[1, 0])];
    let records = features.map(|feature| example(&[&entry("x", &feature)]));
    let columns = read(&records, &[("x", "int8[*]?"), ("x", "bool[2]?"), ("y", "bytes[0]")]);
    let expected = ["[[], null, [1, 0]]", "[null, null, [true, false]]", "[[], [], []]"];
    assert_eq!(columns.unwrap(), expected);
}

#[test]
fn reads_feature_lists_beside_the_context() {
    let steps = sequence("s", &[ints(&[1, 2]), Vec::new()]);
    let records = [[example(&[&entry("c", &ints(&[7]))]), steps].concat(), Vec::new()];
    let fields = [("c", "int64?"), ("s", "int64[*, *]"), ("s", "int64[*, 2]?")];
    let expected = ["[7, null]", "[[[1, 2], []], []]", "[[[1, 2], [null, null]], null]"];
    assert_eq!(read(&records, &fields).unwrap(), expected);
}

#[test]
fn a_mismatch_names_its_record_and_column() {
    for (feature, ty, message) in [
        (floats(&[1.5]), "int64?", "expected int64, found 1.5 in a float_list"),
        (ints(&[256]), "uint8?", "expected uint8, found 256 in an int64_list"),
        (texts(&["x"]), "float32[*]", "expected float32, found \"x\" in a bytes_list"),
        (field(1, &field(1, b"\xff")), "string?", "expected string, found"),
        (ints(&[1, 2]), "int64?", "expected 1 value for int64?, found 2"),
        (ints(&[1]), "int64[2]?", "expected 2 values for int64[2]?, found 1"),
    ] {
        let records = [Vec::new(), example(&[&entry("x", &feature)])];
        let error = read(&records, &[("x", ty)]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Mismatch);
        assert!(error.to_string().starts_with(&format!("record 2, column 'x': {message}")));
    }
    let error = read(&[Vec::new()], &[("x", "int64")]).unwrap_err();
    assert_eq!((error.kind(), error.column()), (ErrorKind::Mismatch, Some("x")));
    assert_eq!(read(&[], &[("x", "int64[2, *]")]).unwrap_err().kind(), ErrorKind::Schema);
    assert_eq!(read(&[b"hello".to_vec()], &[]).unwrap_err().kind(), ErrorKind::Data);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_garbled_message_gives_rows_or_a_located_error(edits: [(prop::sample::Index, u8); 2]) {
        let features = [entry("a", &floats(&[1.0])), entry("b", &texts(&["x", "y"]))];
        let steps = sequence("s", &[ints(&[1, -2])]);
        let mut record = [example(&[&features[0], &features[1]]), steps].concat();
        edits.iter().for_each(|(index, byte)| *index.get_mut(&mut record) = *byte);
        match read(&[record], &[("a", "float32?"), ("b", "bytes[*]"), ("s", "int64[*, *]")]) {
            Ok(columns) => prop_assert_eq!(columns.len(), 3),
            Err(error) => prop_assert_eq!(error.record(), Some(1)),
        }
    }
}
