//! Computing one of two values for each row.

use foldhash::{HashMap, HashSet};

use crate::dataset::GroupFold;
use crate::graph::{Node, NodeId, NodeKind, inputs_first, inputs_first_within};
use crate::ops::elementwise::promote;
use crate::ops::math::{cast, choose, fill_missing, logical_not};
use crate::ops::shape::{as_list, expand_dims, gather, stack};
use crate::{DType, Expr, Origin, Result, Value, bail};

/// The whole of `if_true` in rows where the scalar `condition` holds, and of `if_false` in others.
///
/// Unlike with [`choose`], their lengths may differ, and nothing that goes into one of them can
/// fail in a row that takes the other.
pub fn branch(condition: &Expr, if_true: &Expr, if_false: &Expr) -> Result<Expr> {
    if condition.dtype() != DType::Bool || condition.ty().rank() > 0 {
        bail!(Graph, "the condition of a branch must be one bool, not {}", condition.ty());
    }
    if if_true.ty().rank() != if_false.ty().rank() {
        bail!(Graph, "the branches {} and {} differ in rank", if_true.ty(), if_false.ty());
    }
    let [if_true, if_false] = promote([if_true, if_false])?;
    let otherwise = logical_not(condition)?;
    let (a, b) = (only_where(condition, &if_true)?, only_where(&otherwise, &if_false)?);
    let taken = if a.ty().dims == b.ty().dims && !a.ty().is_ragged() {
        choose(condition, &a, &b)?
    } else {
        gather(&stack(&[&as_list(&a)?, &as_list(&b)?], 0)?, &cast(&otherwise, DType::Int64)?)?
    };
    if [condition, &if_true, &if_false].iter().any(|given| given.ty().nullable) {
        return Ok(taken);
    }
    // No null is ever taken, and this tells the type so.
    let any_value = match taken.dtype() {
        DType::Bool => Value::Bool(false),
        dtype if dtype.is_text() => "".into(),
        DType::Timestamp => Value::Timestamp(0),
        _ => Value::Int(0),
    };
    fill_missing(&taken, &Expr::constant(any_value, taken.dtype())?)
}

/// `x` computed again, with the inputs of each step null in rows where `condition` is false.
fn only_where(condition: &Expr, x: &Expr) -> Result<Expr> {
    if condition.is_constant() {
        return Ok(x.clone());
    }
    let position =
        choose(condition, &Expr::constant(0, DType::Int64)?, &Expr::literal(Value::Null)?)?;
    let mask = |node: &Node| match Expr::from(node.clone()) {
        x if x.is_constant() => Ok(x),
        x if x.ty().rank() == 0 => choose(condition, &x, &Expr::literal(Value::Null)?),
        x => gather(&expand_dims(&x, 0)?, &position),
    };
    let always_run: HashSet<NodeId> =
        inputs_first([condition.node()]).into_iter().map(Node::id).collect();
    let mut guarded: HashMap<NodeId, Node> = HashMap::default();
    // What is reduced over many rows must see all of them.
    let is_of_one_row = |node: &Node| !node.is_constant() && GroupFold::of(node).is_none();
    for node in inputs_first_within([x.node()], is_of_one_row) {
        let NodeKind::Apply(operator) = node.kind() else { continue };
        if !is_of_one_row(node) || always_run.contains(&node.id()) {
            continue;
        }
        let rebuilt = Origin::scope(node.origin().cloned(), || {
            let inputs = node.inputs().iter().map(|old| guarded.get(&old.id()).unwrap_or(old));
            let inputs = inputs.map(|input| Ok(mask(input)?.node().clone()));
            Node::apply(operator.clone(), &inputs.collect::<Result<Vec<_>>>()?)
        })?;
        guarded.insert(node.id(), rebuilt);
    }
    Ok(guarded.remove(&x.id()).map_or_else(|| x.clone(), Expr::from))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ops::math::modulo;
    use crate::ops::shape::index;
    use crate::testing::{Table, literal};

    #[test]
    fn the_branch_not_taken_cannot_fail() -> Result<()> {
        let mut table = Table::default();
        let is_safe = table.column("bool", json!([true, false]));
        let list = table.column("int64[*]", json!([[4], []]));
        let rest = modulo(&literal(json!(7)), &index(&list, 0, &literal(json!(0)))?)?;
        let result = branch(&is_safe, &rest, &literal(json!(-1)))?;
        assert!(!result.ty().nullable);
        table.check(Ok(result), json!([3, -1]));
        Ok(())
    }

    #[test]
    fn a_group_keeps_the_rows_that_take_the_other_branch() -> Result<()> {
        let mut table = Table::default();
        let (takes, key) = (table.column("bool", json!([])), table.column("int64", json!([])));
        let groups = crate::dataset::group_by(&[&key])?;
        let size = groups.broadcast(&groups.count()?)?;
        let result = branch(&takes, &modulo(&key, &size)?, &key)?;
        let folds =
            inputs_first([result.node()]).into_iter().filter(|n| GroupFold::of(n).is_some());
        assert_eq!(folds.map(Node::id).collect::<Vec<_>>(), [size.id()]);
        Ok(())
    }

    #[test]
    fn takes_whole_lists_of_any_length() {
        let mut table = Table::default();
        let keeps = table.column("bool", json!([true, false, true]));
        let list = table.column("string[*]", json!([["a", "b"], ["c"], []]));
        let fallback = literal(json!(["x", "y", "z"]));
        table.check(branch(&keeps, &list, &fallback), json!([["a", "b"], ["x", "y", "z"], []]));
    }
}
