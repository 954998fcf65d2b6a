//! What earlier releases saved gives the same bits, also in a build with no optional feature.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use fullpass::{FittedTransform, Value};
use serde_json::{Map, Value as Json, json};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn releases() -> Outcome<Vec<PathBuf>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/compatibility");
    let mut releases = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with("format-") {
            releases.push(entry.path());
        }
    }
    assert!(!releases.is_empty());
    Ok(releases)
}

fn from_json(json: &Json) -> Value<'_> {
    match json {
        Json::Null => Value::Null,
        Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Value::Int),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::List(items.iter().map(from_json).collect()),
        other => panic!("no input is {other}"),
    }
}

/// As tests/compatibility/exact.py writes it.
fn to_json(value: &Value<'_>) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => json!(flag),
        Value::Int(integer) => json!(integer),
        Value::Float(float) if float.is_finite() => json!(float),
        Value::Float(float) => json!({"float": float.to_string().to_lowercase()}),
        Value::Text(text) => json!(text),
        Value::Bytes(bytes) => json!({"bytes": bytes}),
        Value::Timestamp(microseconds) => json!({"microseconds": microseconds}),
        Value::List(items) => items.iter().map(to_json).collect(),
        other => panic!("no output is {other}"),
    }
}

/// Serves the rows in the file `recorded`, which also has the outputs that are `left_out`.
fn check(transform: &FittedTransform, recorded: &Path, left_out: usize) -> Outcome {
    let recorded: Json = serde_json::from_slice(&fs::read(recorded)?)?;
    let rows = |part| serde_json::from_value::<Vec<Map<_, _>>>(recorded[part].clone());
    let mut server = transform.row_transformer();
    for (inputs, expected) in rows("inputs")?.iter().zip(rows("outputs")?) {
        let row: Vec<_> = inputs.iter().map(|(name, json)| (&**name, from_json(json))).collect();
        let outputs = server.transform(&row)?;
        assert_eq!(outputs.len() + left_out, expected.len());
        for (name, value) in outputs {
            // As text, so that 0.0 is not -0.0.
            assert_eq!(to_json(&value).to_string(), expected[name].to_string(), "{name}");
        }
    }
    Ok(())
}

#[test]
fn a_saved_transform_gives_the_same_values() -> Outcome {
    for saved in releases()? {
        let rows = FittedTransform::load(saved.join("rows"))?.without(&["for_python"])?;
        check(&rows, &saved.join("rows.json"), 1)?;
        check(&FittedTransform::load(saved.join("job"))?, &saved.join("job.json"), 0)?;
    }
    Ok(())
}

#[test]
fn a_saved_transform_of_groups_opens_and_refuses_a_row() -> Outcome {
    for saved in releases()? {
        let mut server = FittedTransform::load(saved.join("datasets"))?.row_transformer();
        let refusal = server.transform(&[]).err().ok_or("a row was served")?;
        assert!(refusal.message().contains("needs a whole dataset"), "{refusal}");
    }
    Ok(())
}
