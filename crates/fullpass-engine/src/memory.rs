//! The memory limit, and how it is shared out.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use fullpass_core::{Error, Result, Workspace, bail, error};
use fullpass_io::usable_memory;

const MEBIBYTE: usize = 1 << 20;

const PER_THREAD: usize = 64 * MEBIBYTE;

/// The memory that a job's data may take. It changes no result: a job that would need more works
/// on fewer pieces at once, parses its input again, and spills vocabularies and groups to disk.
///
/// It parses from text such as `512MB` or `1.5GiB`, where every unit is a power of 1,024.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryLimit(usize);

impl MemoryLimit {
    /// A limit of this many bytes.
    pub fn new(bytes: usize) -> Self {
        Self(bytes)
    }

    /// The limit in bytes.
    pub fn bytes(self) -> usize {
        self.0
    }

    /// The share for decoded rows that are kept between passes.
    pub(crate) fn for_kept_rows(self) -> usize {
        self.0 / 4
    }

    /// The share for analyzers' states. A hash table may double before it is seen to be too large.
    pub(crate) fn for_states(self) -> usize {
        self.0 / 4
    }

    /// The share for each step of a grouping to hand to the next. A few are alive at once.
    pub(crate) fn for_groups(self) -> usize {
        self.0 / 16
    }

    /// The share for the pieces being worked on, of what `constants` bytes of fitted values leave.
    pub(crate) fn for_pieces(self, constants: usize) -> usize {
        self.0.saturating_sub(constants) / 2
    }

    /// The most threads to use. The allocator keeps what each has freed, which no share counts.
    pub(crate) fn most_threads(self) -> usize {
        (self.0 / PER_THREAD).max(4)
    }

    /// Buffers in which to transform one piece. A small excess is left for [`check`](Self::check)
    /// to report, which can say how much is needed.
    pub(crate) fn workspace(self) -> Workspace {
        Workspace::within(self.0.max(PER_THREAD))
    }

    /// The default, found once, for work that is done without an engine.
    pub(crate) fn of_machine() -> Self {
        static LIMIT: LazyLock<MemoryLimit> = LazyLock::new(MemoryLimit::default);
        *LIMIT
    }

    /// Fails if `what` takes more than the whole limit.
    pub(crate) fn check(self, what: &str, bytes: usize) -> Result<()> {
        if bytes > self.0 {
            let (taken, needed) = (Self(bytes), Self(bytes.saturating_mul(2)));
            bail!(
                Usage,
                "the memory limit of {self} is too small: {what} take {taken}; \
                 raise --memory-limit to {needed} or more"
            );
        }
        Ok(())
    }
}

/// Half of what the machine has, or of what the process's container allows.
impl Default for MemoryLimit {
    fn default() -> Self {
        Self(usable_memory())
    }
}

impl FromStr for MemoryLimit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.trim_end().trim_end_matches(char::is_alphabetic);
        let unit = text[number.len()..].trim_end().to_uppercase();
        let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(&unit);
        let power = ["", "K", "M", "G", "T"].iter().position(|&known| known == unit);
        let number = number.trim().parse::<f64>().ok().filter(|&number| number > 0.0);
        let bytes = number.zip(power).map(|(number, power)| number * 1024_f64.powi(power as i32));
        bytes
            .map(|bytes| Self(bytes as usize))
            .ok_or_else(|| error!(Usage, "'{text}' is not a size such as 512MB or 4GB"))
    }
}

impl fmt::Display for MemoryLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            bytes @ ..MEBIBYTE => write!(f, "{}KB", bytes.div_ceil(1024)),
            bytes => write!(f, "{}MB", bytes.div_ceil(MEBIBYTE)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_sizes_as_people_write_them() {
        for text in ["1536MB", "1.5GiB", " 1.5 gb ", "1536m", "1610612736"] {
            assert_eq!(text.parse::<MemoryLimit>().unwrap().0, 1536 * MEBIBYTE, "{text}");
        }
        for text in ["", "GB", "-1MB", "0", "12 parsecs", "1,5GB"] {
            assert!(text.parse::<MemoryLimit>().is_err(), "{text}");
        }
    }
}
