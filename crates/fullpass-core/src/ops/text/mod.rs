//! Operators on strings and on lists of tokens.
//!
//! A `string` always holds valid UTF-8, so an operator that could cut inside a character gives
//! `bytes`.

mod as_string;
mod base64;
mod change_case;
mod characters;
mod cross;
mod deduplicate;
mod each_string;
mod encoding;
mod hash_bucket;
mod join;
mod last_axis;
mod ngrams;
mod re2;
mod reduce_join;
mod regex_full_match;
mod regex_replace;
mod runs;
mod sort_ids;
mod split;
mod string_length;
mod strip;
mod substr;
mod to_number;
mod unicode_decode;
mod unicode_encode;
mod unicode_script;

pub use as_string::*;
pub use base64::*;
pub use change_case::*;
pub use characters::{Alphabet, Unit};
pub use cross::*;
pub use deduplicate::*;
pub(crate) use each_string::try_write;
pub use encoding::*;
pub use hash_bucket::*;
pub use join::*;
pub use ngrams::*;
pub use reduce_join::*;
pub use regex_full_match::*;
pub use regex_replace::*;
pub use runs::*;
pub use sort_ids::*;
pub use split::*;
pub use string_length::*;
pub use strip::*;
pub use substr::*;
pub use to_number::*;
pub use unicode_decode::*;
pub use unicode_encode::*;
pub use unicode_script::*;
