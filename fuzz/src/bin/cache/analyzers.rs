//! Every kind of analyzer state, with some rows to fill it.

use std::sync::LazyLock;

use fastrand::Rng;
use fullpass_core::analyzers::*;
use fullpass_core::graph::AnyAccumulator;
use fullpass_core::mappers::{TargetEncoding, power_exponent_by, target_encode};
use fullpass_core::plan::{Fit, Pass, PlannedAnalyzer};
use fullpass_core::{Expr, Pipeline, Result, Tensor, Workspace};
use fullpass_fuzz::{column, samples};

pub static PASS: LazyLock<Pass> = LazyLock::new(|| pass().unwrap());

/// The state of `analyzer` after some rows.
pub fn filled(analyzer: &PlannedAnalyzer, rng: &mut Rng, rows: usize) -> Box<dyn AnyAccumulator> {
    let (program, mut workspace) = (&PASS.program, Workspace::default());
    loop {
        let inputs = samples::columns(rng, program.inputs(), rows);
        let computed = program.run(&mut workspace, rows, |at| &inputs[at]).unwrap();
        let (computed, mut state): (Vec<&Tensor>, _) =
            (computed.collect(), analyzer.start().unwrap());
        // Some analyzers refuse some values.
        if analyzer.update(&mut *state, &computed).is_ok() || rows > 8 {
            return state;
        }
    }
}

fn pass() -> Result<Pass> {
    let (x, n) = (column("x", "float32?"), column("n", "int64?"));
    let (vector, list) = (column("vector", "float64[2]"), column("list", "float32[*]?"));
    let (word, label) = (column("word", "string?"), column("label", "bool"));
    let (ids, weight) = (column("ids", "uint8[*]"), column("weight", "uint8"));
    let mut elementwise = StrataOptions::default();
    elementwise.elementwise = true;

    let mut results = Vec::new();
    for strata in [
        Strata::whole(&x)?,
        Strata::whole(&n)?,
        Strata::new(&x, Some(&word), StrataOptions::default())?,
        Strata::new(&vector, None, elementwise)?,
        Strata::new(&vector, Some(&n), elementwise)?,
        Strata::new(&list, None, elementwise)?,
    ] {
        results.extend(size_by(&strata)?.values);
        results.extend(sum_by(&strata)?.values);
        results.extend(extrema_by(&strata, NonFinite::Skip)?.values);
        results.extend(moments_by(&strata, None)?.values);
        results.extend(quantiles_by(&strata, 4, Some(0.2), None)?.values);
        results.extend(quantiles_by(&strata, 4, Some(0.2), Some(&weight))?.values);
        results.extend(quantile_by(&strata, 0.5, None)?.values);
        results.extend(tukey_parameters_by(&strata, TailSearch::Exact, None)?.values);
        results.extend(power_exponent_by(&strata, PowerMethod::YeoJohnson)?.values);
    }
    let top = Pruning { top_k: Some(2), ..Pruning::default() };
    let adjusted = InformationOptions { adjusted: true, ..InformationOptions::default() };
    for token in [&word, &n] {
        results.extend([
            mode(token)?,
            token_counts(token, None, Pruning::default())?.tokens,
            token_counts(token, Some(&weight), top.clone())?.tokens,
            token_information(token, &label, None, adjusted, top.clone())?.tokens,
        ]);
    }
    results.extend([mode(&x)?, covariance(&vector, None)?, pca(&vector, None, None)?]);
    results.extend(count_documents(&ids, &Expr::literal(256)?)?);
    results.push(target_encode(&word, &x, &n, Unseen::Global, &TargetEncoding::default())?);

    let mut pipeline = Pipeline::default();
    for (at, result) in results.iter().enumerate() {
        pipeline.output(&at.to_string(), result)?;
    }
    Ok(Fit::new(pipeline)?.next_pass()?.unwrap())
}
