//! Groups and per-dataset values. A grouping crosses as its keys.

use fullpass_core::dataset::{group_by, per_dataset};
use fullpass_core::{Expr, Result, bail};

super::family! {
    per_dataset(expr),
    group_keys(expr_refs),
    group_count(expr_refs),
    of_groups(expr_refs, option_ref[String], expr),
}

fn group_keys(keys: &[&Expr]) -> Result<Vec<Expr>> {
    Ok(group_by(keys)?.keys().to_vec())
}

fn group_count(keys: &[&Expr]) -> Result<Expr> {
    group_by(keys)?.count()
}

fn of_groups(keys: &[&Expr], method: &str, x: &Expr) -> Result<Expr> {
    let groups = group_by(keys)?;
    match method {
        "count" => groups.count_present(x),
        "sum" => groups.sum(x),
        "mean" => groups.mean(x),
        "min" => groups.min(x),
        "max" => groups.max(x),
        "first" => groups.first(x),
        "collect" => groups.collect(x),
        "broadcast" => groups.broadcast(x),
        _ => bail!(Internal, "groups have no method named {method}"),
    }
}
