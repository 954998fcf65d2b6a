//! tf.Example and tf.SequenceExample: surveyed, read as a file, and read as a single row.
//!
//! The first byte chooses a type to read features as. Records follow, with `|` between them.
#![no_main]

use fullpass_core::tf_example::decode::decode;
use fullpass_fuzz::{accepted, decoded, file, framed, identity, unwind_panics};
use fullpass_io::{Input, Schema, TfRecordInput};

const DTYPES: [&str; 8] =
    ["int64", "float32", "bytes", "string", "float64", "uint8", "bool", "timestamp"];
const SHAPES: [&str; 7] = ["", "[2]", "[0]", "[2, 2]", "[*]", "[*, *]", "[*, 2]"];

libfuzzer_sys::fuzz_target!(init: unwind_panics(), |input: &[u8]| check(input));

fn check(input: &[u8]) {
    let Some((&choice, rest)) = input.split_first() else { return };
    let records: Vec<&[u8]> = rest.split(|&byte| byte == b'|').collect();
    let bytes: Vec<u8> = records.iter().copied().flat_map(framed).collect();
    let input = TfRecordInput::new(file("examples", &bytes)).unwrap();

    let survey = accepted(input.sample()).unwrap_or_default();
    for schema in [Schema::infer(&survey), Schema::infer_as_tfx(&survey)] {
        accepted(decoded(input.read(schema.fields().into())));
    }

    let (choice, nullable) = (usize::from(choice % 128), if choice < 128 { "?" } else { "" });
    let ty = [DTYPES[choice % 8], SHAPES[choice / 8 % SHAPES.len()], nullable].concat();
    let name = survey.columns.last().map_or("x", |column| &column.name);
    compare_with_single_rows(name, &ty, &records);
}

fn compare_with_single_rows(name: &str, ty: &str, records: &[&[u8]]) {
    let transform = identity(name, ty);
    let (fields, mut server) = (transform.inputs(), transform.row_transformer());
    let batch = accepted(decode(&mut records.iter().copied().map(Ok), records.len(), fields));
    for (row, record) in records.iter().enumerate() {
        let alone = server.transform_example(record);
        // Only a row that is served is checked for misspelt names.
        if alone.as_ref().is_err_and(|error| error.message().ends_with("is it misspelt?")) {
            continue;
        }
        let alone = accepted(alone).and_then(|mut row| row.next());
        if let Some(batch) = &batch {
            let (_, alone) = alone.expect("a record that is read in a file is read alone");
            let within = batch.columns[0].row(fields[0].ty.dtype, row);
            // As text, so that NaN equals itself.
            assert_eq!(format!("{alone:?}"), format!("{within:?}"));
        }
    }
}
