//! Choosing between two values.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, Property, kernel, operands};
use crate::ops::elementwise::{self, copy_shape, is_single, promote, source_index};
use crate::{DType, Element, Expr, Result, Tensor, Type, bail, match_values};

/// `if_true` where `condition` holds and `if_false` elsewhere; null where the condition is.
pub fn choose(condition: &Expr, if_true: &Expr, if_false: &Expr) -> Result<Expr> {
    let [if_true, if_false] = promote([if_true, if_false])?;
    elementwise::apply(Choose, &[condition, &if_true, &if_false])
}

#[derive(Debug, Serialize, Deserialize)]
struct Choose;

#[typetag::serde(name = "choose")]
impl Operator for Choose {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [condition, a, b] = operands(inputs)?.each_ref().map(Node::dtype);
        if condition != DType::Bool {
            bail!(Graph, "a condition must be bool, not {condition}; compare it with something");
        }
        if a != b {
            bail!(Graph, "cannot choose between {a} and {b}");
        }
        elementwise::output_type(a, inputs)
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            let count = copy_shape(inputs, out)?;
            let (condition, a, b) = (inputs[0], inputs[1], inputs[2]);
            let flags = condition.slice::<bool>();
            let chosen = |index| {
                let source = if flags[source_index(condition, index)] { a } else { b };
                (source, source_index(source, index))
            };
            match_values!(&mut out.values,
                elements => blend(elements, count, flags, a, b),
                _ => out.try_extend_text((0..count).map(chosen).map(|(x, at)| x.strings().get(at)))?,
            );
            if inputs.iter().any(|input| input.nulls.any()) {
                for (index, (source, at)) in (0..count).map(chosen).enumerate() {
                    if source.nulls.get(at) || condition.nulls.get(source_index(condition, index)) {
                        out.nulls.set(index);
                    }
                }
            }
            Ok(())
        })
    }

    fn pieces(&self, inputs: &[Expr]) -> Result<Option<[Expr; 2]>> {
        Ok(Some([inputs[1].clone(), inputs[2].clone()]))
    }

    fn property(&self) -> Option<Property> {
        Some(Property::Chooses)
    }

    /// A mapper guards against a degenerate fit with a condition that is known once fitted.
    fn shortcut(&self, inputs: &[Node], output: &Type) -> Option<Node> {
        let condition = inputs[0].value().filter(|c| is_single(&inputs[0]) && !c.nulls.any())?;
        let chosen = &inputs[if condition.slice::<bool>()[0] { 1 } else { 2 }];
        (chosen.ty() == output && chosen.level() == self.level(inputs)).then(|| chosen.clone())
    }
}

fn blend<T: Element>(out: &mut Vec<T>, count: usize, flags: &[bool], a: &Tensor, b: &Tensor) {
    fn at<T: Copy>(elements: &[T], index: usize) -> T {
        elements[index.min(elements.len() - 1)]
    }
    let (a, b) = (a.slice::<T>(), b.slice::<T>());
    out.extend(
        (0..count).map(|i| std::hint::select_unpredictable(at(flags, i), at(a, i), at(b, i))),
    );
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn only_the_chosen_side_can_make_a_null() {
        let mut table = Table::default();
        let flag = table.column("bool?", json!([true, false, null]));
        let x = table.column("float32?", json!([1.5, null, 3]));
        let word = table.column("string", json!(["a", "b", "c"]));
        table.check(choose(&flag, &x, &literal(json!(0))), json!([1.5, 0.0, null]));
        table.check(choose(&flag, &literal(json!(null)), &word), json!([null, "b", null]));
        table.check_error(choose(&x, &x, &x), "must be bool");
    }

    #[test]
    fn a_known_condition_leaves_only_its_branch() {
        let mut table = Table::default();
        let (a, b) = (table.column("int64", json!([1])), table.column("int64", json!([2])));
        assert_eq!(choose(&literal(json!(false)), &a, &b).unwrap().id(), b.id());
    }
}
