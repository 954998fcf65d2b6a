//! The two promises that everything else rests on, tried on random data.

use std::ops::Range;

use fullpass::functions::*;
use fullpass::{
    DType, Dataset, Engine, Expr, Field, FittedTransform, Inputs, Pipeline, Result, Schema, Value,
};
use fullpass_core::analyzers::{Pruning, extrema, token_counts};
use fullpass_core::graph::AnyAccumulator;
use fullpass_core::plan::{Fit, Pass};
use fullpass_core::{Program, RawSchema, Tensor, Workspace};
use fullpass_io::RowsInput;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use proptest::{collection, option};

/// The values of `COLUMNS`, in that order.
type Row = [Value<'static>; 4];

const COLUMNS: [(&str, &str); 4] =
    [("list", "float64[*]?"), ("n", "int64?"), ("word", "string?"), ("x", "float32?")];

fn fields() -> Vec<Field> {
    COLUMNS.map(|(name, ty)| Field::new(name, ty.parse().unwrap())).into()
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let odd = prop::sample::select(vec![f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, -0.0]);
    let x = option::weighted(0.9, prop_oneof![20 => -1e4_f32..1e4, 1 => odd]);
    let n = option::weighted(0.9, prop_oneof![-3_i64..3, 1_i64 << 40..1 << 41]);
    let word = option::weighted(0.9, "[ab é]{0,2}|a token too long to be inline [ab]");
    let list = option::weighted(0.9, collection::vec(-9.0..9.0_f64, 0..12));
    let row = (list, n, word, x).prop_map(|(l, n, w, x)| [l.into(), n.into(), w.into(), x.into()]);
    collection::vec(row, 1..60)
}

fn config() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 48, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Where to cut `length` rows into batches, some of which may be empty.
fn batches(length: usize, cuts: &[prop::sample::Index]) -> Vec<Range<usize>> {
    let mut edges: Vec<usize> = cuts.iter().map(|cut| cut.index(length + 1)).collect();
    edges.extend([0, length]);
    edges.sort_unstable();
    edges.windows(2).map(|edge| edge[0]..edge[1]).collect()
}

fn cuts() -> impl Strategy<Value = Vec<prop::sample::Index>> {
    collection::vec(any::<prop::sample::Index>(), 0..8)
}

fn run<T>(program: &Program, rows: &[Row], take: impl FnOnce(Vec<&Tensor>) -> T) -> T {
    let column = |field: &Field| {
        let at = COLUMNS.iter().position(|(name, _)| *name == field.name).unwrap();
        Tensor::from_rows(&field.ty, rows.iter().map(|row| &row[at])).unwrap()
    };
    let inputs: Vec<Tensor> = program.inputs().iter().map(column).collect();
    take(program.run(&mut Workspace::default(), rows.len(), |at| &inputs[at]).unwrap().collect())
}

/// A value as text that differs whenever its bits do.
fn bits(value: &Value<'_>) -> String {
    match value {
        Value::Float(float) => format!("{:x}", float.to_bits()),
        Value::List(items) => format!("{:?}", items.iter().map(bits).collect::<Vec<_>>()),
        other => format!("{other:?}"),
    }
}

fn every_family(inputs: &Inputs) -> Result<Pipeline> {
    let [list, n, word, x] = ["list", "n", "word", "x"].map(|name| inputs.get(name).unwrap());
    let (zero, three) = (Expr::literal(0)?, Expr::literal(3)?);
    let tokens = split(&word, &SplitOptions::default())?;
    let known = vocabulary(&tokens, &VocabularyOptions::default())?;
    let ids = apply_vocabulary(&tokens, &known, Unknown::Buckets(5))?;
    let centred = subtract(&x, &mean(&x)?)?;
    let outputs = [
        scale_to_z_score(&n)?,
        scale_to_0_1(&fill_missing(&float_function(&centred, FloatFunction::Tanh)?, &zero)?)?,
        bucketize(&x, 5)?,
        bucketize(&list, 40)?,
        choose(&compare(&x, Comparison::Greater, &zero)?, &word, &Expr::literal("low")?)?,
        multiply(&scale_to_z_score(&list)?, &cast(&modulo(&n, &three)?, DType::Float32)?)?,
        reduce(&list, Reduction::Sum, &ReduceOptions::default())?,
        one_hot(&ids, &lengths(&known, 0)?, &three, &zero, -1)?,
        sort(&list, 0, true)?,
        ids,
    ];
    let mut pipeline = Pipeline::default();
    for (number, output) in outputs.iter().enumerate() {
        pipeline.output(&number.to_string(), output)?;
    }
    Ok(pipeline)
}

fn in_batches(fitted: &FittedTransform, rows: &[Row], ranges: &[Range<usize>]) -> Vec<Vec<String>> {
    let batch = |range: &Range<usize>| {
        run(fitted.program(), &rows[range.clone()], |columns| {
            let columns = || columns.iter().zip(fitted.outputs());
            let row = |row| {
                columns().map(|(c, output)| bits(&c.row(output.field.ty.dtype, row))).collect()
            };
            (0..range.len()).map(row).collect::<Vec<_>>()
        })
    };
    ranges.iter().flat_map(batch).collect()
}

fn alone(fitted: &FittedTransform, rows: &[Row]) -> Vec<Vec<String>> {
    let mut server = fitted.row_transformer();
    let serve = |row: &Row| {
        let row: Vec<_> = COLUMNS.iter().map(|(name, _)| *name).zip(row.clone()).collect();
        server.transform(&row).unwrap().map(|(_, value)| bits(&value)).collect()
    };
    rows.iter().map(serve).collect()
}

/// Analyzers whose results must be equal however rows are grouped, and those that may round.
fn every_analyzer() -> Result<Pipeline> {
    let columns: Vec<Expr> = fields().iter().map(Expr::input).collect::<Result<_>>()?;
    let [list, n, word, x] = [0, 1, 2, 3].map(|at| &columns[at]);
    let (words, numbers) = (
        token_counts(word, None, Pruning::default())?,
        token_counts(n, Some(n), Pruning::default())?,
    );
    let mut exact =
        vec![size(word)?, sum(n)?, words.tokens, words.scores, numbers.tokens, numbers.scores];
    let mut rounded = vec![sum(list)?];
    for column in [list, n, x] {
        exact.extend([min(column)?, max(column)?, quantiles(column, 7, None, None)?]);
        exact.extend(extrema(column, NonFinite::Skip)?);
    }
    for column in [list, n, &cast(x, DType::Float64)?] {
        rounded.extend([mean(column)?, var(column)?]);
    }
    let mut pipeline = Pipeline::default();
    pipeline.output("x", x)?;
    for (kind, values) in [("exact", exact), ("rounded", rounded)] {
        for (number, value) in values.iter().enumerate() {
            pipeline.value(&format!("{kind} {number}"), value)?;
        }
    }
    Ok(pipeline)
}

type States = Vec<Box<dyn AnyAccumulator>>;

fn states_of(pass: &Pass, rows: &[Row]) -> States {
    run(&pass.program, rows, |computed| {
        let states = pass.analyzers.iter().map(|analyzer| {
            let mut state = analyzer.start()?;
            analyzer.update(&mut *state, &computed).map(|()| state)
        });
        states.collect::<Result<_>>().unwrap()
    })
}

/// Fits each batch apart, then merges the neighbours that `merges` picks, some through bytes.
fn fit_in_groups(
    rows: &[Row],
    ranges: &[Range<usize>],
    merges: &[(usize, bool)],
) -> FittedTransform {
    let mut fit = Fit::new(every_analyzer().unwrap()).unwrap();
    let pass = fit.next_pass().unwrap().unwrap();
    let mut groups: Vec<States> =
        ranges.iter().map(|range| states_of(&pass, &rows[range.clone()])).collect();
    for &(choice, through_bytes) in &merges[..groups.len() - 1] {
        let at = choice % (groups.len() - 1);
        let later = groups.remove(at + 1);
        for (state, later) in groups[at].iter_mut().zip(later) {
            match through_bytes {
                true => state.merge_bytes(&later.to_bytes().unwrap()).unwrap(),
                false => state.merge_any(later).unwrap(),
            }
        }
    }
    let results = pass.analyzers.iter().zip(groups.remove(0)).map(|(a, state)| a.finish(state));
    fit.end_pass(results.collect::<Result<_>>().unwrap()).unwrap();
    fit.finish(RawSchema::default()).unwrap()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_row_has_the_same_bits_alone_in_any_batch_and_after_loading(
        train in rows(), rows in rows(), cuts in cuts(),
    ) {
        let named = |row: Row| COLUMNS.iter().map(|(name, _)| (*name).into()).zip(row).collect();
        let data = Dataset::from_input(RowsInput::new(train.into_iter().map(named).collect()));
        let schema = Schema::from_fields(fields());
        let fitted = Engine::new(None)?.analyze(&every_family, &data, Some(&schema))?;
        let folder = tempfile::tempdir()?;
        fullpass::save(&fitted, folder.path())?;
        let loaded = FittedTransform::load(folder.path())?;

        let whole = in_batches(&fitted, &rows, &batches(rows.len(), &[]));
        prop_assert_eq!(&in_batches(&fitted, &rows, &batches(rows.len(), &cuts)), &whole);
        prop_assert_eq!(&in_batches(&loaded, &rows, &batches(rows.len(), &cuts)), &whole);
        prop_assert_eq!(&alone(&fitted, &rows), &whole);
        prop_assert_eq!(&alone(&loaded, &rows), &whole);
    }

    #[test]
    fn states_merged_in_any_grouping_agree_with_one_pass(
        rows in rows(), cuts in cuts(), merges in collection::vec(any::<(usize, bool)>(), 8),
    ) {
        let one_pass = fit_in_groups(&rows, &batches(rows.len(), &[]), &[]);
        let grouped = fit_in_groups(&rows, &batches(rows.len(), &cuts), &merges);
        for ((name, expected), (_, found)) in one_pass.values().zip(grouped.values()) {
            match (&expected, &found) {
                (Value::Float(a), Value::Float(b)) if name.starts_with("rounded") => {
                    prop_assert!((a - b).abs() <= 1e-11 * a.abs().max(1.0), "{name}: {a} and {b}");
                }
                _ => prop_assert_eq!(bits(&expected), bits(&found), "{}", name),
            }
        }
    }
}
