use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringDictionaryBuilder};
use arrow_array::types::{Float16Type, Int8Type, Int64Type};
use arrow_array::*;
use arrow_buffer::OffsetBuffer;
use arrow_schema::DataType;
use fullpass_core::{ErrorKind, Value};
use proptest::prelude::*;

use super::*;
use crate::arrow::testing::{any_column, any_type, config, field, output, rows_of};
use crate::{arrow_schema, to_record_batch};

fn read(array: impl Array + 'static, ty: &str) -> Result<Tensor> {
    decode_column([Ok(Arc::new(array) as ArrayRef)], &field("x", ty))
}

#[track_caller]
fn check(array: impl Array + 'static, ty: &str, expected: &str) {
    let tensor = read(array, ty).unwrap();
    assert_eq!(Value::List(rows_of(&tensor, &ty.parse().unwrap())).to_string(), expected);
}

#[track_caller]
fn check_error(array: impl Array + 'static, ty: &str, expected: &str) {
    let error = read(array, ty).unwrap_err();
    assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Mismatch, expected));
}

fn item() -> Arc<arrow_schema::Field> {
    Arc::new(arrow_schema::Field::new_list_field(DataType::Int64, true))
}

fn integers(count: i64) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(0..count))
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn agrees_with_pushing_each_row(
        (ty, tensor) in any_column(),
        other in any_type(),
        change in 0..4,
        skipped in 0..3usize,
    ) {
        let wanted = match change {
            0 => ty.clone(),
            1 => other.with_dims(ty.dims.clone()),
            2 => other.with_dtype(ty.dtype),
            _ => other,
        };
        let schema = arrow_schema(&[output(Field::new("x", ty.clone()))]);
        let skipped = skipped.min(tensor.rows());
        let batch = to_record_batch(&schema, tensor.rows(), &[&tensor]).unwrap();
        let batch = batch.slice(skipped, tensor.rows() - skipped);
        let rows = &rows_of(&tensor, &ty)[skipped..];

        let decoded = decode_batch(&batch, &[Field::new("x", wanted.clone())]);
        match (decoded, Tensor::from_rows(&wanted, rows)) {
            (Ok(decoded), Ok(pushed)) => {
                prop_assert_eq!(&decoded.columns[0].shape, &pushed.shape);
                prop_assert_eq!(rows_of(&decoded.columns[0], &wanted), rows_of(&pushed, &wanted));
            }
            (Err(error), Err(_)) => {
                prop_assert_eq!(error.kind(), ErrorKind::Mismatch);
                let row = &rows[error.record().unwrap() as usize - 1];
                prop_assert!(Tensor::from_rows(&wanted, [row]).is_err());
            }
            (decoded, pushed) => prop_assert!(false, "{decoded:?} is not {pushed:?}"),
        }
    }
}

#[test]
fn reads_every_kind_of_number() {
    let half = <Float16Type as ArrowPrimitiveType>::Native::from_f32(1.5);
    check(Float16Array::from(vec![Some(half), None]), "float32?", "[1.5, null]");
    check(
        UInt64Array::new(vec![7, u64::MAX].into(), Some(vec![true, false].into())),
        "int8?",
        "[7, null]",
    );
    let message =
        "record 2, column 'x': 9223372036854775808 is past the range of int64; cast the column";
    check_error(UInt64Array::from(vec![1, 1 << 63]), "int64", message);
    let message = "record 2, column 'x': expected int64, found NaN";
    check_error(Float64Array::from(vec![1.0, f64::NAN]), "int64", message);
}

#[test]
fn reads_every_kind_of_text() {
    let text = vec![Some("skipped"), Some("longer than twelve"), None, Some("é")];
    let bytes: Vec<_> = text.iter().map(|text| text.map(str::as_bytes)).collect();
    let expected = r#"["longer than twelve", null, "é"]"#;
    check(LargeStringArray::from(text.clone()).slice(1, 3), "string?", expected);
    check(StringViewArray::from(text).slice(1, 3), "string?", expected);
    check(LargeBinaryArray::from(bytes.clone()).slice(1, 3), "string?", expected);
    check(BinaryViewArray::from(bytes).slice(1, 3), "bytes?", expected);
    let pairs = FixedSizeBinaryArray::try_from_iter([b"ab", b"cd"].into_iter()).unwrap();
    check(pairs.slice(1, 1), "string", r#"["cd"]"#);
}

#[test]
fn a_character_may_not_straddle_two_strings() {
    let halves = BinaryArray::from(vec![&b"a"[..], b"\xc3", b"\xa9"]);
    check_error(halves, "string", "record 2, column 'x': expected string, found \"\u{fffd}\"");
}

#[test]
fn string_dictionaries_stay_coded() {
    let keys = Int8Array::new(
        vec![1, -9, 0, 2, 1].into(),
        Some(vec![true, false, true, true, true].into()),
    );
    let entries = StringArray::from(vec![Some("a"), Some("b"), None]);
    let coded = DictionaryArray::new(keys, Arc::new(entries));
    assert_eq!(read(coded.clone(), "string?").unwrap().strings().entry_count(), 3);
    check(coded.clone(), "string?", r#"["b", null, "a", null, "b"]"#);
    check(coded.clone(), "string[*]", r#"[["b"], [], ["a"], [], ["b"]]"#);
    check(coded.slice(3, 2), "string?", r#"[null, "b"]"#);

    let mut lists = ListBuilder::new(StringDictionaryBuilder::<Int8Type>::new());
    lists.append_value([Some("a"), Some("a")]);
    assert!(read(lists.finish(), "string[*]").unwrap().strings().codes().is_some());
}

#[test]
fn other_dictionaries_are_looked_up() {
    let keys = Int8Array::from(vec![Some(1), None, Some(0)]);
    check(DictionaryArray::new(keys.clone(), integers(2)), "float32?", "[1.0, null, 0.0]");
    let lists = ListArray::new(item(), OffsetBuffer::from_lengths([1, 2]), integers(3), None);
    check(DictionaryArray::new(keys, Arc::new(lists)), "int64[*]?", "[[1, 2], null, [0]]");
    let no_entries = new_empty_array(&DataType::Utf8);
    check(DictionaryArray::new(Int8Array::new_null(1), no_entries), "string?", "[null]");
}

#[test]
fn what_a_null_list_covers_is_left_out() {
    let (offsets, nulls) = (OffsetBuffer::from_lengths([2, 3, 2]), vec![true, false, true]);
    let lists = ListArray::new(item(), offsets, integers(7), Some(nulls.into()));
    check(lists.clone(), "int64[*]", "[[0, 1], [], [5, 6]]");
    check(lists.clone(), "int64[2]?", "[[0, 1], null, [5, 6]]");
    check_error(lists, "int64?", "record 1, column 'x': expected 1 value for int64?, found 2");
}

#[test]
fn list_views_may_overlap_and_go_backwards() {
    let views = ListViewArray::new(item(), vec![2, 0].into(), vec![2, 3].into(), integers(4), None);
    check(views, "int64[*]", "[[2, 3], [0, 1, 2]]");
    let views = LargeListViewArray::new(item(), vec![1].into(), vec![1].into(), integers(4), None);
    check(views, "int64", "[1]");
}

#[test]
fn nulls_of_any_type_fit_any_nullable_type() {
    let lists = DataType::new_list(DataType::Null, true);
    for data_type in [DataType::Null, DataType::Utf8, DataType::Date32, lists] {
        for ty in ["float32?", "string[*]?", "int64[2, 2]?"] {
            check(new_null_array(&data_type, 2), ty, "[null, null]");
        }
    }
    let message = "record 1, column 'x': a value is required, but it is missing";
    check_error(NullArray::new(1), "int64", message);
}

#[test]
fn a_column_is_refused_only_if_it_is_read() {
    let days: ArrayRef = Arc::new(arrow_array::Time32SecondArray::from(vec![1]));
    let columns = [("day", days), ("fare", integers(1)), ("a", integers(1)), ("a", integers(1))];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    assert!(decode_batch(&batch, &[field("fare", "int64")]).is_ok());
    for (name, part) in [("day", "of type Time32"), ("faer", "mean 'fare'?"), ("a", "several")] {
        let error = decode_batch(&batch, &[field(name, "int64")]).unwrap_err();
        assert!(error.kind() == ErrorKind::Schema && error.message().contains(part), "{error}");
    }
}

#[test]
fn an_error_counts_the_rows_of_earlier_chunks() {
    let lists = ListArray::from_iter_primitive::<Int64Type, _, _>([
        Some(vec![Some(1), Some(2)]),
        Some(vec![Some(300)]),
    ]);
    let chunks = [Ok(integers(3)), Ok(Arc::new(lists) as ArrayRef)];
    let error = decode_column(chunks, &field("x", "uint8[*]")).unwrap_err();
    assert_eq!(error.to_string(), "record 5, column 'x': expected uint8, found 300");
}
