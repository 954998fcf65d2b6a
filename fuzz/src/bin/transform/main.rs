//! A saved transform: loaded from its folder, explained, run on rows, and saved again.
//!
//! The input is a [draft](draft) of a manifest. Checksums are not compared in a fuzzer's build.
#![no_main]

mod draft;
mod mutation;

use std::fs;
use std::num::NonZeroUsize;
use std::sync::LazyLock;

use fastrand::Rng;
use fullpass_core::graph::inputs_first;
use fullpass_core::numbering::Previous;
use fullpass_core::{
    ASSETS_FOLDER, Field, FittedTransform, Result, Tensor, UnknownTokens, Workspace,
};
use fullpass_engine::{Dataset, Engine};
use fullpass_fuzz::{accepted, file, samples, scratch, unwind_panics};
use fullpass_io::{ArrowRequests, JsonRequests, RequestFormat, RowsInput, Schema};
use serde_json::Value as Json;

const ROWS: usize = 3;

/// Larger shapes are allowed, and only slow.
const MOST_VALUES: usize = 5000;

/// So are longer lists, which would take seconds to compare as text.
const MOST_BYTES: usize = 1 << 20;

libfuzzer_sys::fuzz_target!(init: start(), |input: &[u8]| {
    if let Some(draft) = draft::parse(input) {
        accepted(check(draft));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    let mutated = draft::parse(&data[..size]).map(|mut draft| {
        (0..rng.usize(1..=2)).for_each(|_| mutation::mutate(&mut rng, &mut draft));
        draft
    });
    match mutated.and_then(|draft| put(&draft, &mut data[..most])) {
        Some(size) => size,
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
});

libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
    let crossed = draft::parse(first).zip(draft::parse(second)).and_then(|(mut draft, donor)| {
        mutation::graft(&mut Rng::with_seed(seed.into()), &mut draft, &donor)?;
        put(&draft, out)
    });
    crossed.unwrap_or(0)
});

fn put(draft: &Json, out: &mut [u8]) -> Option<usize> {
    let text = draft.to_string();
    out.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
    Some(text.len())
}

fn start() {
    unwind_panics();
    fs::create_dir_all(scratch().join(ASSETS_FOLDER)).unwrap();
    file(&format!("{ASSETS_FOLDER}/v"), b"a\n");
    file(&format!("{ASSETS_FOLDER}/v.tfrecord.gz"), b"");

    // If drafts fell behind the format, every input would be refused and nothing would be tried.
    let (manifest, constants) = draft::lay_out(serde_json::json!({
        "nodes": [{"input": {"name": "x", "dtype": "int64", "dims": [], "nullable": false}}],
        "outputs": [{"name": "x", "layout": "plain", "node": 0}],
    }));
    load(&manifest, &constants).unwrap();
}

fn check(draft: Json) -> Result<()> {
    let mut rng = Rng::with_seed(draft["seed"].as_u64().unwrap_or(0));
    let (manifest, constants) = draft::lay_out(draft);
    // What does not depend on the operators is slow, and need not be done for every input.
    let is_thorough = manifest.len() % 8 == 0;
    let transform = match is_thorough {
        true => load(&manifest, &constants)?,
        false => FittedTransform::unpack(&manifest, &constants)?,
    };

    let nodes = inputs_first(transform.output_nodes().iter().chain(transform.filters()));
    let sizes = |dims: &[fullpass_core::Dim]| -> usize {
        dims.iter().map(|dim| dim.size().unwrap_or(2).max(1)).fold(1, usize::saturating_mul)
    };
    drop((transform.explain().to_string(), Previous::from(&transform)));
    if nodes.iter().any(|node| sizes(&node.ty().dims) > MOST_VALUES) {
        return Ok(());
    }
    if is_thorough {
        describe(&transform);
    }
    match transform.is_row_for_row() {
        true => serve(&transform, &mut rng),
        false => stream(&transform, &mut rng),
    }
}

fn load(manifest: &[u8], constants: &[u8]) -> Result<FittedTransform> {
    drop(Schema::of_outputs(&FittedTransform::outputs_in(manifest)?).tensors());
    file("fullpass.json", manifest);
    file("fullpass.constants", constants);
    FittedTransform::load(scratch())
}

fn describe(transform: &FittedTransform) {
    let (manifest, constants) = transform.pack().unwrap();
    let again = FittedTransform::unpack(&manifest, &constants).unwrap();
    drop((transform.diff(&again).to_string(), transform.values().count(), transform.sources()));
    accepted(transform.vocabulary("v"));
    if let Some(output) = transform.outputs().last() {
        accepted(transform.ids(output.feature()));
        accepted(transform.inverse(&[output.feature()], &[]));
    }
}

/// A row must be the same alone as in a batch.
fn serve(transform: &FittedTransform, rng: &mut Rng) -> Result<()> {
    let (fields, mut workspace) = (transform.inputs(), Workspace::within(MOST_BYTES));
    let inputs = samples::columns(rng, fields, ROWS);
    let batch = accepted(transform.program().run(&mut workspace, ROWS, |at| &inputs[at]));
    let batch: Option<Vec<&Tensor>> = batch.map(Iterator::collect);

    let mut server = transform.row_transformer();
    for row in 0..ROWS {
        let cells = fields.iter().zip(&inputs);
        let cells: Vec<_> = cells.map(|(of, x)| (&*of.name, x.row(of.ty.dtype, row))).collect();
        let (alone, Some(batch)) = (accepted(server.transform(&cells)), &batch) else { continue };
        let alone = alone.expect("a row that works in a batch works alone");
        for (((_, alone), column), output) in alone.zip(batch).zip(transform.outputs()) {
            let within = column.row(output.field.ty.dtype, row);
            // As text, so that NaN equals itself.
            assert_eq!(
                format!("{alone:?}"),
                format!("{within:?}"),
                "{:?}",
                transform.output_nodes()
            );
        }
    }
    let Some(batch) = batch else { return Ok(()) };
    let named = |name: &str| &inputs[fields.partition_point(|field| *field.name < *name)];
    UnknownTokens::of(transform)?.count(ROWS, named, &batch)?;
    JsonRequests::new(transform).encode(ROWS, &batch)?;
    ArrowRequests::new(transform).encode(ROWS, &batch).map(drop)
}

/// Filters, groups and per-dataset values need the engine.
fn stream(transform: &FittedTransform, rng: &mut Rng) -> Result<()> {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(NonZeroUsize::new(1)).unwrap());
    let fields = transform.dataset_inputs();
    let mut cell = |field: &Field| (field.name.as_str().into(), samples::value(rng, &field.ty));
    let rows = (0..2 * ROWS).map(|_| fields.iter().map(&mut cell).collect()).collect();
    let data = Dataset::from_input(RowsInput::new(rows));
    ENGINE.stream(transform, &data).try_for_each(|batch| batch.map(drop))
}
