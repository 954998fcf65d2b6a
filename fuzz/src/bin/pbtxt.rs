//! A `schema.pbtxt`: parsed, turned into a graph's inputs, and written again.
#![no_main]

use fullpass_fuzz::{accepted, file, unwind_panics};
use fullpass_io::Schema;

libfuzzer_sys::fuzz_target!(init: unwind_panics(), |input: &[u8]| check(input));

fn check(input: &[u8]) {
    let schema = match str::from_utf8(input) {
        Ok(text) => Schema::parse(text),
        Err(_) => Schema::read(file("schema.pbtxt", input)),
    };
    let Some(schema) = accepted(schema) else { return };
    for (_, feature) in schema.features() {
        accepted(feature);
    }
    drop((schema.tensors(), schema.categorical_columns(), schema.column_names()));
    drop(Schema::from_fields(schema.fields()));

    let text = schema.to_text();
    assert_eq!(Schema::parse(&text).unwrap().to_text(), text);
}
