//! An earlier list of tokens, followed by those that are new.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Operator, kernel, operands};
use crate::mappers::PLACEHOLDER;
use crate::ops::table::check_token_list;
use crate::tokens::{Token, TokenMap, for_each_element};
use crate::{DType, Dim, Error, Node, Result, Strings, Tensor, Type, error, quoted};

/// Each bucket takes a line of the vocabulary's file.
pub const MAX_BUCKETS: u32 = 1 << 26;

const STAND_IN: &str = "__fullpass_unknown_";

/// How tf.Transform writes a space in a text file that has frequencies.
const SPACE: &[u8] = b"__SPACE__";

/// Its inputs are the earlier tokens, and those of this fit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extend {
    /// What messages call it.
    pub vocabulary: String,
    /// How many tokens must lead the list as they lead this fit's.
    pub reserved: usize,
    /// The ids that no new token may take.
    pub skipped: Vec<Range<usize>>,
}

/// What holds the place of `id` in a list of tokens. A list of integers stays one.
fn stand_in(id: usize, dtype: DType) -> String {
    if dtype.is_text() { format!("{STAND_IN}{id}") } else { (i64::MIN + id as i64).to_string() }
}

/// Whether `token` only holds the place of `id`.
pub fn is_stand_in(token: &[u8], id: usize) -> bool {
    let is_likely = token.starts_with(STAND_IN.as_bytes()) || token.starts_with(b"-92233720");
    is_likely
        && [DType::String, DType::Int64].iter().any(|&of| token == stand_in(id, of).as_bytes())
}

#[typetag::serde(name = "extend_vocabulary")]
impl Operator for Extend {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [earlier, fresh] = operands(inputs)?;
        check_token_list(earlier, "the earlier tokens")?;
        check_token_list(fresh, "the tokens")?;
        let dtype = match (earlier.dtype(), fresh.dtype()) {
            (DType::Bytes, DType::String) => DType::Bytes,
            (_, text) if text.is_text() => text,
            (earlier, fresh) if earlier == fresh && self.skipped.is_empty() => fresh,
            _ => DType::Int64,
        };
        Ok(Type::new(dtype, [Dim::Fitted]))
    }

    fn kernel(&self, _: &[Node], output: &Type) -> Result<Kernel> {
        let (extend, dtype) = (self.clone(), output.dtype);
        kernel(move |inputs, out| {
            let tokens = extend.join(&texts(inputs[0]), &texts(inputs[1]), dtype)?;
            let sizes = [tokens.len()];
            *out = match dtype.is_text() {
                true => Tensor::constant(tokens, &sizes),
                false => Tensor::constant(extend.integers(&tokens)?, &sizes),
            };
            Ok(())
        })
    }
}

impl Extend {
    fn join(&self, earlier: &Strings, fresh: &Strings, dtype: DType) -> Result<Strings> {
        let (mut known, mut tokens) = (TokenMap::with_capacity(earlier.len()), earlier.clone());
        earlier.iter().for_each(|token| *known.entry(Token::new(token), || ()) = ());
        let is_known = |token: &[u8]| known.get(Token::new(token)).is_some();
        for token in fresh.iter().filter(|token| !is_known(token)) {
            if token == PLACEHOLDER.as_bytes() && !earlier.is_empty() {
                continue;
            }
            if token.contains(&b' ') && is_known(&spelled_out(token)) {
                let problem = format!(
                    "tf.Transform stored {} as {}; replace spaces likewise",
                    quoted(token),
                    quoted(&spelled_out(token))
                );
                return Err(self.refuse(&problem));
            }
            while self.skipped.iter().any(|ids| ids.contains(&tokens.len())) {
                tokens.push(stand_in(tokens.len(), dtype).as_bytes());
            }
            tokens.push(token);
        }
        let mut reserved = fresh.iter().take(self.reserved).enumerate();
        match reserved.find(|&(id, token)| id >= tokens.len() || tokens.get(id) != token) {
            Some((id, token)) => Err(self.refuse(&format!(
                "the reserved token {} must have the id {id}, which is taken",
                quoted(token)
            ))),
            None => Ok(tokens),
        }
    }

    fn integers(&self, tokens: &Strings) -> Result<Vec<i64>> {
        let integer = |token: &[u8]| {
            let parsed = str::from_utf8(token).ok().and_then(|text| text.parse::<i64>().ok());
            parsed
                .filter(|integer| itoa::Buffer::new().format(*integer).as_bytes() == token)
                .ok_or_else(|| {
                    self.refuse(&format!(
                        "its tokens are integers now, and {} is not",
                        quoted(token)
                    ))
                })
        };
        tokens.iter().map(integer).collect()
    }

    fn refuse(&self, problem: &str) -> Error {
        error!(Usage, "{} cannot keep the ids of the previous fit: {problem}", self.vocabulary)
    }
}

/// Each token's bytes, which for an integer are its digits.
pub fn texts(list: &Tensor) -> Strings {
    let mut texts = Strings::default();
    for_each_element(list, |_, token| texts.push(token.bytes()));
    texts
}

fn spelled_out(token: &[u8]) -> Vec<u8> {
    token.split(|&byte| byte == b' ').collect::<Vec<_>>().join(SPACE)
}
