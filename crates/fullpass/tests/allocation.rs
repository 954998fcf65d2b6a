//! Once its buffers have grown, serving a row allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use fullpass::functions::*;
use fullpass::{
    DType, Dataset, Engine, Expr, Field, FittedTransform, Inputs, Pipeline, Result, Schema,
    TransformedRow, Value, ValueRef,
};
use fullpass_core::ops::math::{Special, special};
use fullpass_core::tf_example::wire::{put_field, put_varint};
use fullpass_io::RowsInput;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: the system's allocator does all the work. Growing comes here as `alloc` too.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The allocations that `work` makes on its second run.
fn steady_allocations(mut work: impl FnMut()) -> usize {
    work();
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

type Row = Vec<(&'static str, Value<'static>)>;

const COLUMNS: [(&str, &str); 7] = [
    ("count", "int64?"),
    ("date", "string?"),
    ("list", "float32[*]?"),
    ("price", "float32?"),
    ("record", "bytes?"),
    ("text", "string?"),
    ("word", "string?"),
];

/// Rows of several lengths, with nulls, absent inputs, and a name that is no column.
fn rows() -> Vec<Row> {
    let row = |n: usize| {
        let words = (0..n * 3).map(|at| format!("Wörd{}", at * n % 23)).collect::<Vec<_>>();
        let mut row: Row = vec![
            ("count", (n as i64 * 7).into()),
            ("date", format!("2024-0{}-1{} 10:30", 1 + n % 9, n % 10).into()),
            ("list", Vec::from_iter((0..n * 4).map(|at| (at * 7 % 11) as f32 / 4.0)).into()),
            ("price", (n as f32 * 1.5).into()),
            ("text", words.join(" ").into()),
            ("word", format!("a token too long to be inline {}", n % 4).into()),
        ];
        row.push(("record", Value::Bytes(example(&row).into())));
        row[n % 7].1 = Value::Null;
        row.remove(n * 3 % 7);
        row.push(("request_id", (n as i64).into()));
        row
    };
    (0..16).map(row).collect()
}

fn example(row: &Row) -> Vec<u8> {
    let field = |number, bytes: &[u8]| {
        let mut message = Vec::new();
        put_field(&mut message, number, bytes);
        message
    };
    let floats = |items: &[Value<'_>]| {
        let bytes = items.iter().flat_map(|item| match item {
            Value::Float(float) => (*float as f32).to_le_bytes(),
            other => panic!("{other} is not a float"),
        });
        field(2, &field(1, &Vec::from_iter(bytes)))
    };
    let feature = |value: &Value<'_>| match value {
        Value::Text(text) => field(1, &field(1, text.as_bytes())),
        Value::Bytes(bytes) => field(1, &field(1, bytes)),
        Value::Float(_) => floats(std::slice::from_ref(value)),
        Value::List(items) => floats(items),
        Value::Int(integer) => {
            let mut digits = Vec::new();
            put_varint(&mut digits, *integer as u64);
            field(3, &field(1, &digits))
        }
        _ => Vec::new(),
    };
    let entries = row.iter().flat_map(|(name, value)| {
        field(1, &[field(1, name.as_bytes()), field(2, &feature(value))].concat())
    });
    field(1, &Vec::from_iter(entries))
}

fn many_operators(inputs: &Inputs) -> Result<Pipeline> {
    let [count, date, list, price, record, text, word] =
        COLUMNS.map(|(name, _)| inputs.get(name).unwrap());
    let [zero, one, three, nine] = [0, 1, 3, 9].map(|number| Expr::literal(number).unwrap());
    let tokens = split(&lower(&text, Alphabet::Unicode)?, &SplitOptions::default())?;
    let known = vocabulary(&tokens, &VocabularyOptions::default())?;
    let ids = apply_vocabulary(&tokens, &known, Unknown::Buckets(5))?;
    let [terms, weights] = tfidf(&ids, &id_count(&ids)?, true)?;
    let time = parse_datetime(&date, ParseOptions::default())?;
    let (scaled, zone) = (scale_to_z_score(&price)?, Some("Europe/Paris"));
    let padded = resize(&list, 0, &nine, Some(&zero), IfLonger::Truncate)?;
    let square = reshape(&padded, &[three.clone(), three.clone()])?;
    let digits = as_string(&price, &NumberFormat::default())?;
    let outputs = [
        scale_to_0_1(&impute(&price, &median(&price)?)?)?,
        scale_to_gaussian(&price)?,
        scale_to_quantile(&price, &QuantileScaling::default())?,
        bucketize(&list, 5)?,
        float_function(&multiply(&list, &scaled)?, FloatFunction::Tanh)?,
        special(Special::Digamma, &[&price])?,
        cast(&modulo(&count, &three)?, DType::Int8)?,
        choose(&compare(&price, Comparison::Greater, &three)?, &word, &text)?,
        missing_indicator(&count)?,
        aggregate_per_key(&price, &word, Aggregate::Mean, false, Unseen::Global)?,
        count_encode(&word, true, Unseen::Global)?,
        one_hot(&ids, &id_count(&ids)?, &one, &zero, -1)?,
        multi_hot(&ids, &id_count(&ids)?, DType::Float32)?,
        terms.with_sparse(None),
        weights.with_sparse(None),
        bag_of_words(&tokens, [1, 3], " ")?,
        hash_strings(&tokens, &nine, HashAlgorithm::Farmhash)?,
        cross_hashed(&[&count; 12], &CrossHash::default())?,
        cross(&[&word, &tokens], "_")?,
        join(&[&word, &text, &date, &digits, &word, &text], "/")?,
        reduce_join(&tokens, "+")?,
        regex_replace(&text, r"(\pL+)(\d)", r"\2\1", true)?,
        regex_full_match(&word, "a .* [12]")?,
        upper(&strip(&text, Alphabet::Unicode)?, Alphabet::Unicode)?,
        substr(&word, &three, &nine, &SubstrOptions::default())?,
        unicode_decode(&word, &UnicodeOptions::default())?,
        decode_base64(&encode_base64(&text, true)?)?,
        to_number(&digits, DType::Float64)?,
        datetime_part(&time, DatetimePart::Weekday, zone)?,
        cyclic_encode(&time, Cycle::Unit(CalendarUnit::Day), zone)?,
        format_datetime(&shift_datetime(&time, Some(&one), None, zone)?, None, zone)?,
        softmax(&list, 0)?,
        reduce_std(&list, &ReduceOptions::default())?,
        cumsum(&sort(&list, 0, true)?, 0, ScanOptions::default())?,
        boolean_mask(&list, &compare(&list, Comparison::Greater, &one)?, None)?,
        concat(&[&list, &padded, &list, &padded, &reverse(&list, 0)?], 0)?,
        matmul(&square, &transpose(&square, &[1, 0])?)?,
        range(&zero, &count, &nine)?,
        parse_example(&record, &[Field::new("list", "float32[*]?".parse()?)])?.remove(0),
        time,
        ids,
    ];
    let mut pipeline = Pipeline::default();
    for (number, output) in outputs.iter().enumerate() {
        pipeline.output(&number.to_string(), output)?;
    }
    Ok(pipeline)
}

/// Fitted on half the rows, so that the others have unknown tokens.
fn fit(function: fn(&Inputs) -> Result<Pipeline>) -> FittedTransform {
    let named = |row: Row| row.into_iter().map(|(name, value)| (name.into(), value)).collect();
    let data = Dataset::from_input(RowsInput::new(rows().into_iter().take(8).map(named).collect()));
    let fields = COLUMNS.map(|(name, ty)| Field::new(name, ty.parse().unwrap()));
    let schema = Schema::from_fields(fields.to_vec());
    Engine::new(None).unwrap().analyze(&function, &data, Some(&schema)).unwrap()
}

fn count_scalars(row: TransformedRow<'_>) -> usize {
    fn count(value: ValueRef<'_>) -> usize {
        match value {
            ValueRef::Scalar(_) => 1,
            ValueRef::List(items) => items.map(count).sum(),
        }
    }
    row.borrowed().map(|(_, value)| count(value)).sum()
}

fn copied(value: ValueRef<'_>) -> Value<'_> {
    match value {
        ValueRef::Scalar(scalar) => scalar,
        ValueRef::List(items) => Value::List(items.map(copied).collect()),
    }
}

#[test]
fn rows_and_examples_cost_no_allocation() {
    let (mut server, rows) = (fit(many_operators).row_transformer(), rows());
    let (examples, mut scalars) = (Vec::from_iter(rows.iter().map(example)), 0);
    let allocations = steady_allocations(|| {
        for (row, example) in rows.iter().zip(&examples) {
            scalars += count_scalars(server.transform(row).unwrap());
            scalars += count_scalars(server.transform_example(example).unwrap());
        }
    });
    assert_eq!(allocations, 0);
    assert!(scalars > 10_000);
}

#[test]
fn only_lists_that_are_copied_out_cost_any() {
    let fitted = fit(|inputs| {
        let mut pipeline = Pipeline::default();
        for name in ["list", "price", "word"] {
            pipeline.output(name, &inputs.get(name)?)?;
        }
        Ok(pipeline)
    });
    let row = [("list", vec![1.0, 2.0].into()), ("price", 1.into()), ("word", "a".into())];
    for (fitted, expected) in [(fitted.without(&["list"]).unwrap(), 0), (fitted, 1)] {
        let mut server = fitted.row_transformer();
        assert_eq!(steady_allocations(|| server.transform(&row).unwrap().for_each(drop)), expected);
    }
}

#[test]
fn borrowed_values_and_examples_give_what_a_row_does() {
    let mut server = fit(many_operators).row_transformer();
    // As text, since NaN equals nothing.
    let text = |outputs: Vec<(&str, Value<'_>)>| format!("{outputs:?}");
    for row in rows() {
        let outputs = server.transform(&row).unwrap();
        let expected = text(outputs.clone().collect());
        let borrowed = outputs.borrowed().map(|(name, value)| (name, copied(value)));
        assert_eq!(text(borrowed.collect()), expected);
        assert_eq!(text(server.transform_example(&example(&row)).unwrap().collect()), expected);
    }
}
