//! Telling apart what different jobs leave in one folder.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

/// A number that no other call gives, even in a forked process, which shares the hasher's keys.
pub fn unique() -> u64 {
    RandomState::new().hash_one((std::process::id(), SystemTime::now()))
}
