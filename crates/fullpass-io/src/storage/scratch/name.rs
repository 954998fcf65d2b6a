//! The name of a scratch folder, which says what it is for and which machine made it.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

use super::TEMPORARY;
use crate::storage::unique;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name {
    pub purpose: u64,
    pub machine: u64,
    random: u64,
}

impl Name {
    pub fn new(purpose: &str) -> Self {
        Self {
            purpose: xxh3_64(purpose.as_bytes()),
            machine: xxh3_64(machine().as_bytes()),
            random: unique(),
        }
    }

    /// Accepts only the very text that a name displays as.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.strip_prefix(TEMPORARY)?.split('-');
        let mut number = || u64::from_str_radix(parts.next()?, 16).ok();
        let name = Self { purpose: number()?, machine: number()?, random: number()? };
        (name.to_string() == text).then_some(name)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{TEMPORARY}{:x}-{:x}-{:016x}", self.purpose, self.machine, self.random)
    }
}

pub fn machine() -> String {
    sysinfo::System::host_name().unwrap_or_default()
}
