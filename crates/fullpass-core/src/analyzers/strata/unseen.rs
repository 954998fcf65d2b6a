//! What a mapper gives for a key that the fit did not see.

use crate::ops::math::{choose, logical_not, require};
use crate::ops::shape::expand_dims;
use crate::spelling::is_misspelling;
use crate::{Expr, Result, Value, bail};

/// The policy for a key that had nothing to fit on, or that a table does not list.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Unseen {
    /// It gets the statistics of the whole column.
    #[default]
    Global,
    /// The result is null.
    Null,
    /// The result is this constant or column.
    Value(Expr),
    /// The row is refused.
    Error,
    /// Its statistics are zeros, and its bucket is -1, as in tf.Transform.
    #[doc(hidden)]
    Blank,
}

impl Unseen {
    /// `text` as a [value](Self::Value), provided that it could not be meant as a policy.
    #[doc(hidden)]
    pub fn text_value(text: &str) -> Result<Expr> {
        if ["global", "null", "error"].iter().any(|policy| is_misspelling(text, policy)) {
            bail!(
                Graph,
                "unseen must be \"global\", \"null\", \"error\" or a value, and {text:?} looks like \
                 a slip; if it is the value, write constant({text:?})"
            );
        }
        Expr::literal(text)
    }

    /// `result` with this policy applied wherever `is_unseen`, which has its leading axes. The
    /// policies that supply statistics have done their work already.
    pub(crate) fn settle(&self, result: &Expr, is_unseen: &Expr) -> Result<Expr> {
        self.check(result)?;
        let mut is_unseen = is_unseen.clone();
        while is_unseen.ty().rank() < result.ty().rank() {
            is_unseen = expand_dims(&is_unseen, -1)?;
        }
        match self {
            Self::Global | Self::Blank => Ok(result.clone()),
            Self::Null => choose(&is_unseen, &Expr::literal(Value::Null)?, result),
            Self::Value(value) => choose(&is_unseen, value, result),
            Self::Error => {
                let message = "the key is not among those that were fitted or listed";
                require(result, &logical_not(&is_unseen)?, message.to_owned())
            }
        }
    }

    /// Refuses text in place of a number, which is most likely a policy misspelt.
    pub(crate) fn check(&self, result: &Expr) -> Result<()> {
        if matches!(self, Self::Value(value) if value.dtype().is_text() && !result.dtype().is_text())
        {
            let dtype = result.dtype();
            bail!(Graph, "unseen must be \"global\", \"null\", \"error\" or a value for {dtype}");
        }
        Ok(())
    }
}
