use serde_json::json;

use crate::ops::math::{broadcast, choose, fill_missing, is_missing, per_row};
use crate::ops::reduce::matmul;
use crate::ops::shape::{
    IfLonger, IfRepeated, concat, expand_dims, gather, one_hot, range, repeat, resize, scatter,
};
use crate::ops::text::{
    NgramOptions, NumberFormat, as_string, cross, join, join_windows, reduce_join, regex_replace,
};
use crate::testing::literal;
use crate::{Expr, Field, Node, Program, Result, Tensor, Value, Workspace};

const LIMIT: usize = 1 << 20;
const LENGTH: usize = 2000;

/// Runs `expr` on one row, in which each list has [`LENGTH`] items.
fn run(expr: &Expr, workspace: &mut Workspace) -> Result<()> {
    let program = Program::compile(&[expr.node().clone()])?;
    let column = |Field { name, ty }: &Field| {
        let item: Value<'_> = match name.as_str() {
            "count" => 1_000_000.into(),
            "long" => "x".repeat(LENGTH * 10).into(),
            "words" => "word".into(),
            "gaps" => Value::Null,
            _ => 0.into(),
        };
        let row = if ty.rank() == 0 { item } else { Value::List(vec![item; LENGTH]) };
        Tensor::from_rows(ty, [&row])
    };
    let inputs = program.inputs().iter().map(column).collect::<Result<Vec<_>>>()?;
    let result = program.run(workspace, 1, |at| &inputs[at]).map(drop);
    assert!(workspace.memory() < 4 * LIMIT, "{expr:?} took {}", workspace.memory());
    result
}

fn input(name: &str, ty: &str) -> Result<Expr> {
    Ok(Node::input(&Field::new(name, ty.parse()?))?.into())
}

#[test]
fn no_operator_outgrows_its_room_before_it_is_refused() -> Result<()> {
    let (ids, count) = (input("ids", "int64[*]")?, input("count", "int64")?);
    let (words, long) = (input("words", "string[*]")?, input("long", "string")?);
    let (gaps, nested) = (input("gaps", "string[*]?")?, expand_dims(&ids, -1)?);
    let [zero, one, wide, huge] = [0, 1, 5000, 5_000_000].map(|number| literal(json!(number)));
    let text = "-".repeat(10 * LENGTH);
    let (constant, table) = (literal(json!(text)), literal(json!([text])));
    let ngrams = NgramOptions { widths: vec![1000; 4], ..NgramOptions::default() };
    let padded = NumberFormat { width: Some(4000), ..NumberFormat::default() };
    let cases = [
        one_hot(&count, &huge, &one, &zero, -1),
        one_hot(&ids, &wide, &one, &zero, -1),
        one_hot(&count, &wide, &constant, &constant, -1),
        range(&zero, &count, &one),
        repeat(&ids, 0, &count),
        repeat(&nested, 0, &wide),
        resize(&nested, 1, &wide, Some(&zero), IfLonger::Fail),
        resize(&words, 0, &wide, Some(&long), IfLonger::Fail),
        scatter(&nested, &nested, &wide, &zero, IfRepeated::Add),
        scatter(&nested, &nested, &wide, &zero, IfRepeated::Last),
        broadcast(&nested, &ids),
        broadcast(&long, &ids),
        gather(&expand_dims(&long, 0)?, &ids),
        gather(&expand_dims(&ids, 0)?, &ids),
        gather(&table, &ids),
        per_row(&literal(json!("x".repeat(5 * LIMIT)))),
        concat(&[&ids; 1000], 0),
        matmul(&nested, &literal(json!([vec![1; 5000]]))),
        fill_missing(&gaps, &constant),
        choose(&is_missing(&gaps)?, &constant, &words),
        cross(&[&words, &words], "_"),
        cross(&[&words, &long], "_"),
        join(&[&long; 1000], ""),
        reduce_join(&words, &text),
        join_windows(&words, &ngrams),
        regex_replace(&long, "x", &text, true),
        as_string(&ids, &padded),
        as_string(&words, &padded),
    ];
    for (case, expr) in cases.into_iter().enumerate() {
        let error = run(&expr?, &mut Workspace::within(LIMIT)).expect_err(&case.to_string());
        assert!(error.message().contains("past the limit of 1 MiB"), "{case}: {error}");
    }
    Ok(())
}

#[test]
fn only_the_values_that_are_held_at_once_count() -> Result<()> {
    let third = repeat(&input("ids", "int64[*]")?, 0, &literal(json!(20)))?;
    let plus = |x: &Expr, n| crate::ops::math::add(x, &literal(json!(n)));
    let chain = (1..10).try_fold(third.clone(), |x, n| plus(&x, n))?;
    let mut workspace = Workspace::within(LIMIT);
    (0..3).try_for_each(|_| run(&chain, &mut workspace))?;

    let all = (1..10).map(|n| plus(&third, n)).collect::<Result<Vec<_>>>()?;
    let side_by_side = concat(&all.iter().collect::<Vec<_>>(), 0)?;
    assert!(run(&side_by_side, &mut workspace).is_err());
    Ok(())
}
