//! Joining neighbouring tokens.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::each_string::text_type;
use super::join::write_joined;
use super::last_axis::{map_lists, split_last};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::{Dim, Expr, Result, Tensor, Type, bail};

/// The most tokens in an n-gram, which also bounds what padding adds to a row.
pub(crate) const MAX_NGRAM_WIDTH: usize = 1024;

/// Which n-grams [`join_windows`] makes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NgramOptions {
    /// The numbers of tokens to join.
    pub widths: Vec<usize>,
    /// What goes between them.
    pub separator: String,
    /// Gives all the n-grams of one width before the next, not all those of one start.
    pub group_by_width: bool,
    /// Tokens to put around each list.
    pub padding: Option<NgramPadding>,
    /// Makes one n-gram of a list that is too short for any width, unless it is empty.
    pub keep_short: bool,
}

/// The tokens around a list, so that n-grams can mark its ends.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NgramPadding {
    /// The token before the first.
    pub left: String,
    /// The token after the last.
    pub right: String,
    /// How many on each side. It is at most, and by default, one less than the n-gram's width.
    pub width: Option<usize>,
}

/// The n-grams of the tokens along the last axis. One that covers a null is null.
pub fn join_windows(tokens: &Expr, options: &NgramOptions) -> Result<Expr> {
    Expr::apply(Ngrams(options.clone()), &[tokens])
}

#[derive(Debug, Serialize, Deserialize)]
struct Ngrams(NgramOptions);

#[typetag::serde(name = "ngrams")]
impl Operator for Ngrams {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [tokens] = operands(inputs)?;
        let options = &self.0;
        let padding = options.padding.as_ref().and_then(|padding| padding.width);
        let mut widths = options.widths.iter().chain(&padding);
        if let Some(width) = widths.find(|width| !(1..=MAX_NGRAM_WIDTH).contains(width)) {
            bail!(Graph, "n-grams and their padding are 1 to {MAX_NGRAM_WIDTH} wide, not {width}");
        }
        let (last, outer) = split_last("ngrams", text_type("ngrams", tokens)?)?;
        let last = last.size().map_or(last, |length| Dim::Fixed(options.total(length)));
        Ok(tokens.ty().with_dims([outer, &[last]].concat()))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let options = self.0.clone();
        kernel(move |inputs, out| {
            let lists = inputs[0].shape.lists(inputs[0].shape.rank() - 1);
            out.require_room(
                lists.map(|list| options.total(list.len())).fold(0, usize::saturating_add),
            )?;
            map_lists(inputs[0], out, |list, out| options.push_all(inputs[0], list, out))
        })
    }
}

impl NgramOptions {
    /// The padding on each side for n-grams of `width`.
    fn margin(&self, width: usize) -> usize {
        self.padding.as_ref().map_or(0, |padding| padding.width.unwrap_or(width).min(width - 1))
    }

    /// The number of n-grams of `width` in `length` tokens.
    fn count(&self, length: usize, width: usize) -> usize {
        (length + 2 * self.margin(width) + 1).saturating_sub(width)
    }

    fn total(&self, length: usize) -> usize {
        let regular: usize = self.widths.iter().map(|&width| self.count(length, width)).sum();
        regular.max(usize::from(self.keep_short && length > 0))
    }

    fn push_all(&self, tokens: &Tensor, list: Range<usize>, out: &mut Tensor) {
        let count = |&width: &usize| self.count(list.len(), width);
        let most = self.widths.iter().map(count).max().unwrap_or(0);
        let mut push = |start, width| self.push(tokens, &list, start, width, out);
        if most == 0 && self.keep_short && !list.is_empty() {
            let margin = self.padding.as_ref().and_then(|padding| padding.width).unwrap_or(0);
            push(0, list.len() + 2 * margin);
        } else if self.group_by_width {
            for width in &self.widths {
                (0..count(width)).for_each(|start| push(start, *width));
            }
        } else {
            for start in 0..most {
                let fitting = self.widths.iter().filter(|width| start < count(width));
                fitting.for_each(|&width| push(start, width));
            }
        }
    }

    /// Appends the n-gram at `start` of the padded list.
    #[inline]
    fn push(&self, x: &Tensor, list: &Range<usize>, start: usize, width: usize, out: &mut Tensor) {
        let margin = self.margin(width);
        let before = margin.saturating_sub(start);
        let first = list.start + start.saturating_sub(margin);
        let tokens = first..list.end.min(first + width - before);
        if tokens.clone().any(|index| x.nulls.get(index)) {
            return out.push_null();
        }
        let (left, right) = self.padding.as_ref().map_or(("", ""), |p| (&p.left, &p.right));
        let parts = std::iter::repeat_n(left.as_bytes(), before)
            .chain(tokens.map(|index| x.strings().get(index)))
            .chain(std::iter::repeat(right.as_bytes()));
        let (parts, room) = (parts.take(width), out.room);
        out.strings_mut().push_with(|out| write_joined(parts, &self.separator, room, out));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn orders_and_pads_as_tensorflow_does() {
        let mut table = Table::default();
        let x = table.column("string[*]", json!([["a", "b", "c"], ["d"], []]));
        let one = json!({"left": "<", "right": ">", "width": 1});
        for (options, expected) in [
            (json!({"widths": [1, 2]}), json!([["a", "ab", "b", "bc", "c"], ["d"], []])),
            (
                json!({"widths": [2, 1], "group_by_width": true, "separator": " "}),
                json!([["a b", "b c", "a", "b", "c"], ["d"], []]),
            ),
            (
                json!({"widths": [3], "padding": {"left": "<", "right": ">"}}),
                json!([["<<a", "<ab", "abc", "bc>", "c>>"], ["<<d", "<d>", "d>>"], ["<<>", "<>>"]]),
            ),
            (json!({"widths": [3], "padding": one}), json!([["<ab", "abc", "bc>"], ["<d>"], []])),
            (
                json!({"widths": [6], "padding": one, "keep_short": true}),
                json!([["<abc>"], ["<d>"], []]),
            ),
        ] {
            table.check(join_windows(&x, &serde_json::from_value(options).unwrap()), expected);
        }
    }

    #[test]
    fn keeps_a_fixed_length_fixed_and_passes_nulls_on() {
        let mut table = Table::default();
        let x = table.column("string[3]?", json!([["a", "b", null]]));
        let width = |width| NgramOptions { widths: vec![width], ..Default::default() };
        assert_eq!(join_windows(&x, &width(2)).unwrap().ty().to_string(), "string[2]?");
        table.check(join_windows(&x, &width(2)), json!([["ab", null]]));
        table.check_error(join_windows(&x, &width(0)), "wide, not 0");
        table.check_error(join_windows(&literal(json!("a")), &width(1)), "needs a list");
    }
}
