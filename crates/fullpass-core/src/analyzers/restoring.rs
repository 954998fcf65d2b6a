//! Checks on a state that is read from a cache, whose checksums anyone can make right.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

/// More values than any dataset has, and few enough for the counts of many files to be added.
const MAX_COUNT: u64 = 1 << 48;

/// Deserializes a value, and refuses it unless it `is_sound`.
pub(super) fn sound<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
    is_sound: impl FnOnce(&T) -> bool,
) -> Result<T, D::Error> {
    Some(T::deserialize(deserializer)?).filter(is_sound).ok_or_else(|| Error::custom("unsound"))
}

/// Deserializes a number of values.
pub(super) fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    sound(deserializer, |&count| is_count(count))
}

pub(super) fn is_count(count: impl TryInto<u64>) -> bool {
    count.try_into().is_ok_and(|count| count <= MAX_COUNT)
}

/// Adds the counts of one key, of which there are too many to check each.
pub(super) fn add_count(count: &mut u64, later: u64) {
    *count = count.saturating_add(later);
}

/// Whether two states' parameters have the same bits.
pub(super) fn same<T: Serialize>(own: T, saved: T) -> bool {
    postcard::to_stdvec(&own) == postcard::to_stdvec(&saved)
}
