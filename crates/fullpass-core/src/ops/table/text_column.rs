//! One column of a text file that holds a table.

use serde::{Deserialize, Serialize};

use super::check_token_list;
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::{Dim, Expr, Result, Type, bail};

/// What [`text_column`] reads.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TextColumn {
    /// What messages call the file.
    pub file: String,
    /// The number of lines to read. By default, all.
    pub lines: Option<usize>,
    /// The byte that separates fields, and which field to take. By default, the whole line.
    pub field: Option<(u8, usize)>,
}

/// One string from each of the constant list `lines`. As in TensorFlow, no line may be empty.
pub fn text_column(lines: &Expr, column: &TextColumn) -> Result<Expr> {
    Expr::apply(column.clone(), &[lines])
}

#[typetag::serde(name = "text_column")]
impl Operator for TextColumn {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [lines] = operands(inputs)?;
        check_token_list(lines, "the lines")?;
        if !lines.dtype().is_text() {
            bail!(Graph, "the lines must be strings, not {}", lines.dtype());
        }
        if self.field.is_some_and(|(delimiter, _)| !delimiter.is_ascii()) {
            bail!(Graph, "the delimiter must be an ASCII character");
        }
        Ok(lines.ty().with_dims([self.lines.map_or(lines.ty().dims[0], Dim::Fixed)]))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let column = self.clone();
        kernel(move |inputs, out| {
            let (file, lines) = (&column.file, inputs[0].strings());
            let count = column.lines.unwrap_or(lines.len());
            if count > lines.len() {
                bail!(Graph, "{file} has {} lines, fewer than the {count} asked for", lines.len());
            }
            out.shape.axes[0].push_length(count);
            for (line, number) in lines.iter().zip(1..=count) {
                out.strings_mut().push(column.cut(line, number)?);
            }
            Ok(())
        })
    }
}

impl TextColumn {
    fn cut<'a>(&self, line: &'a [u8], number: usize) -> Result<&'a [u8]> {
        let file = &self.file;
        if line.is_empty() {
            bail!(Graph, "line {number} of {file} is empty; remove it");
        }
        let Some((delimiter, index)) = self.field else { return Ok(line) };
        match line.split(|&byte| byte == delimiter).nth(index) {
            Some(field) => Ok(field),
            None => bail!(
                Graph,
                "line {number} of {file} has no column {index}, counting from 0 with the \
                 delimiter {:?}",
                char::from(delimiter)
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn reads_whole_lines_or_fields_and_names_a_bad_line() {
        let (table, text) = (Table::default(), literal(json!(["a,,x", "b,1", ""])));
        let read =
            |lines, field| text_column(&text, &TextColumn { file: "f".into(), lines, field });
        table.check(read(Some(2), None), json!(["a,,x", "b,1"]));
        table.check(read(Some(2), Some((b',', 1))), json!(["", "1"]));
        table.check_error(read(Some(2), Some((b',', 2))), "line 2 of f has no column 2");
        table.check_error(read(None, None), "line 3 of f is empty");
        table.check_error(read(Some(4), None), "f has 3 lines");
    }
}
