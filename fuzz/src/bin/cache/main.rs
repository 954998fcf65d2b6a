//! What a cache holds, past its checksums: analyzers' states, decoded columns, surveys, and the
//! index of a pack.
//!
//! The first byte chooses among those. The mutator supplies valid ones, so there are no seeds.
#![no_main]

mod analyzers;
// The engine keeps these to itself.
#[allow(dead_code)]
#[path = "../../../../crates/fullpass-engine/src/cache/key.rs"]
mod key;
#[allow(dead_code)]
#[path = "../../../../crates/fullpass-engine/src/cache/pack.rs"]
mod pack;
#[path = "../../../../crates/fullpass-engine/src/packed.rs"]
mod packed;

use std::sync::{Arc, LazyLock};

use analyzers::{PASS, filled};
use fastrand::Rng;
use fullpass_core::graph::AnyAccumulator;
use fullpass_core::plan::PlannedAnalyzer;
use fullpass_core::tokens::{SpillFile, restore_from_blocks, save_in_blocks};
use fullpass_core::{Field, Result};
use fullpass_fuzz::{accepted, file, samples, scratch, unwind_panics};
use fullpass_io::{Input, RowsInput, Schema, Survey};
use xxhash_rust::xxh3::xxh3_64;

enum Entry {
    State(usize),
    Columns,
    Survey,
    Pack,
}

impl Entry {
    fn of(choice: u8) -> Self {
        match usize::from(choice) % (PASS.analyzers.len() + 3) {
            0 => Self::Columns,
            1 => Self::Survey,
            2 => Self::Pack,
            at => Self::State(at - 3),
        }
    }
}

/// For each analyzer, the state of another file.
static OTHERS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let state = |analyzer| filled(analyzer, &mut Rng::with_seed(1), 6).to_bytes().unwrap();
    PASS.analyzers.iter().map(state).collect()
});

libfuzzer_sys::fuzz_target!(init: unwind_panics(), |input: &[u8]| {
    if let Some((&choice, bytes)) = input.split_first() {
        accepted(match Entry::of(choice) {
            Entry::State(at) => check_state(&PASS.analyzers[at], bytes, &OTHERS[at]),
            Entry::Columns => check_columns(bytes),
            Entry::Survey => check_survey(bytes),
            Entry::Pack => check_pack(bytes),
        });
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    if size < 2 || rng.u8(..100) == 0 {
        let choice = rng.u8(..);
        let entry = [vec![choice], valid(&Entry::of(choice), &mut rng).unwrap()].concat();
        if entry.len() <= most {
            data[..entry.len()].copy_from_slice(&entry);
            return entry.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, most)
});

fn valid(entry: &Entry, rng: &mut Rng) -> Result<Vec<u8>> {
    let (fields, rows) = (PASS.program.inputs(), samples::pick(rng, &[0, 1, 3, 6, 60]));
    match *entry {
        Entry::State(at) => {
            let (mut state, mut blocks) = (filled(&PASS.analyzers[at], rng, rows), Vec::new());
            if rng.bool() {
                state.spill_any(&spill_file())?;
            }
            save_in_blocks(&*state, |block| {
                blocks.push(block.to_vec());
                Ok(())
            })?;
            Ok(blocks.join(&BETWEEN_BLOCKS[..]))
        }
        Entry::Columns => packed::pack(fields, rows, &samples::columns(rng, fields, rows)),
        Entry::Survey => {
            let cell = |field: &Field| (field.name.as_str().into(), samples::value(rng, &field.ty));
            let survey = RowsInput::new(vec![fields.iter().map(cell).collect()]).sample()?;
            Ok(serde_json::to_vec(&survey).unwrap())
        }
        Entry::Pack => {
            Ok([&[1, 7, 1, 0, 0][..], &postcard::to_stdvec(&xxh3_64(&[])).unwrap()].concat())
        }
    }
}

const BETWEEN_BLOCKS: [u8; 4] = *b"<||>";

fn blocks(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut blocks = Vec::new();
    while let Some(at) = bytes.windows(4).position(|window| window == BETWEEN_BLOCKS) {
        blocks.push(&bytes[..at]);
        bytes = &bytes[at + 4..];
    }
    blocks.push(bytes);
    blocks
}

fn spill_file() -> Arc<SpillFile> {
    static FILE: LazyLock<Arc<SpillFile>> =
        LazyLock::new(|| SpillFile::new(scratch().to_owned(), 1 << 20));
    FILE.clone()
}

/// Finishes the state alone, and merged with another on either side.
fn check_state(analyzer: &PlannedAnalyzer, bytes: &[u8], other: &[u8]) -> Result<()> {
    let restored = |blocks: Vec<&[u8]>| -> Result<Box<dyn AnyAccumulator>> {
        let mut state = analyzer.start()?;
        restore_from_blocks(&mut *state, blocks.into_iter().map(Ok), &spill_file())?;
        state.memory_any();
        Ok(state)
    };
    accepted(analyzer.finish(restored(blocks(bytes))?));
    for [earlier, later] in [[blocks(bytes), vec![other]], [vec![other], blocks(bytes)]] {
        let mut state = restored(earlier)?;
        state.merge_any(restored(later)?)?;
        analyzer.finish(state)?;
    }
    Ok(())
}

fn check_columns(bytes: &[u8]) -> Result<()> {
    let batch = packed::unpack(PASS.program.inputs(), bytes)?;
    PASS.program.run(&mut Default::default(), batch.rows, |at| &batch.columns[at]).map(drop)
}

fn check_survey(bytes: &[u8]) -> Result<()> {
    if let Ok(mut survey) = serde_json::from_slice::<Survey>(bytes) {
        survey.merge(survey.clone());
        drop((Schema::infer(&survey).fields(), Schema::infer_as_tfx(&survey).fields()));
    }
    Ok(())
}

fn check_pack(index: &[u8]) -> Result<()> {
    let tail = [index, &(index.len() as u64).to_le_bytes(), &1_u32.to_le_bytes()].concat();
    let sealed = [&tail[..], &xxh3_64(&tail).to_le_bytes(), b"fullpass"].concat();
    let mut reader = pack::PackReader::open(&file("pack", &sealed).into())?;
    reader.index()?.values().flatten().try_for_each(|block| reader.read(block).map(drop))
}
