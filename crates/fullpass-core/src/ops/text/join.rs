//! Joining the strings of several columns, element by element.

use serde::{Deserialize, Serialize};

use super::each_string::{text_type, try_write};
use crate::graph::{Kernel, Node, Operator, kernel};
use crate::ops::elementwise::{self, source_index};
use crate::{DType, Expr, Result, Room, Type, bail};

/// The strings of `parts` one after another, with `separator` between them.
pub fn join(parts: &[&Expr], separator: &str) -> Result<Expr> {
    elementwise::apply(Join { separator: separator.to_owned() }, parts)
}

#[derive(Debug, Serialize, Deserialize)]
struct Join {
    separator: String,
}

#[typetag::serde(name = "join")]
impl Operator for Join {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        if inputs.is_empty() {
            bail!(Graph, "there is nothing to join");
        }
        inputs.iter().try_for_each(|input| text_type("join", input).map(drop))?;
        elementwise::output_type(joined_dtype(inputs), inputs)
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let separator = self.separator.clone();
        kernel(move |inputs, out| {
            let room = out.room;
            try_write(inputs, out, |index, out| {
                let parts = inputs.iter().map(|x| x.strings().get(source_index(x, index)));
                write_joined(parts, &separator, room, out);
                Ok(())
            })
        })
    }
}

/// The dtype of text that is made of all of `inputs`.
pub(super) fn joined_dtype(inputs: &[Node]) -> DType {
    let any_bytes = inputs.iter().any(|input| input.dtype() == DType::Bytes);
    if any_bytes { DType::Bytes } else { DType::String }
}

/// Stops once `out` has outgrown `room`, for which the kernel's caller refuses it.
#[inline]
pub(super) fn write_joined<'a>(
    parts: impl Iterator<Item = &'a [u8]>,
    separator: &str,
    room: Room,
    out: &mut Vec<u8>,
) {
    for (position, part) in parts.enumerate() {
        if out.len() > room.bytes() {
            return;
        } else if position > 0 {
            out.extend_from_slice(separator.as_bytes());
        }
        out.extend_from_slice(part);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn broadcasts_and_passes_nulls_on() {
        let mut table = Table::default();
        let name = table.column("string?", json!(["a", null]));
        let tags = table.column("string[*]", json!([["x", ""], ["y"]]));
        let joined = join(&[&literal(json!("k")), &name, &tags], "=");
        table.check(joined, json!([["k=a=x", "k=a="], [null]]));
        table.check_error(join(&[&name, &literal(json!(1))], ""), "join needs strings");
    }
}
