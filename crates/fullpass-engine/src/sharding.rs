//! Which input files become which shards. It depends on their sizes alone.

use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use fullpass_core::{Error, Result};
use fullpass_io::Input;

use crate::MemoryLimit;

/// A split of no more files than this keeps a shard for each, however small.
const FEW_FILES: usize = 32;

/// A file is small if a shard has room for this many like it.
const SMALL_PER_SHARD: u64 = 32;

/// The most bytes and files that one worker takes on at once.
const BUNDLE_BYTES: u64 = 1 << 20;
const BUNDLE_FILES: usize = 64;

/// Smaller shards would mostly be empty, since inputs are read in larger pieces than this.
const SMALLEST_SHARD: u64 = 1 << 20;

/// About how many bytes of input make one shard. It parses from text such as `128MB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShardSize(pub(crate) u64);

impl ShardSize {
    /// Shards of this many bytes of input, and at least a mebibyte.
    pub fn new(bytes: u64) -> Self {
        Self(bytes.max(SMALLEST_SHARD))
    }
}

impl Default for ShardSize {
    fn default() -> Self {
        Self(128 << 20)
    }
}

impl FromStr for ShardSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().map(|size: MemoryLimit| Self::new(size.bytes() as u64))
    }
}

/// Either one file and the shards that it is cut into, or a run of small files and their one shard.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub files: Range<usize>,
    pub shards: Range<usize>,
}

impl Run {
    /// The shard for a piece that has `before` of its file's `size` bytes before it.
    pub fn shard_at(&self, before: u64, size: u64) -> usize {
        let share = u128::from(before) * self.shards.len() as u128 / u128::from(size.max(1));
        self.shards.start + (share as usize).min(self.shards.len() - 1)
    }

    /// The files, in groups that are each about as much work as a piece of a large file.
    pub fn bundles(&self, sizes: &[u64]) -> Vec<Range<usize>> {
        let (mut bundles, mut bytes) = (Vec::<Range<usize>>::new(), 0);
        for file in self.files.clone() {
            bytes += sizes[file];
            match bundles.last_mut() {
                Some(last) if bytes <= BUNDLE_BYTES && last.len() < BUNDLE_FILES => last.end += 1,
                _ => {
                    bundles.push(file..file + 1);
                    bytes = sizes[file];
                }
            }
        }
        bundles
    }
}

/// The runs that cover files of these `sizes`, in order.
pub fn plan(sizes: &[u64], ShardSize(target): ShardSize) -> Vec<Run> {
    let is_small = |file: usize| sizes.len() > FEW_FILES && sizes[file] < target / SMALL_PER_SHARD;
    let (mut runs, mut bytes) = (Vec::<Run>::new(), 0);
    for (file, &size) in sizes.iter().enumerate() {
        bytes += size;
        match runs.last_mut() {
            Some(last) if is_small(file) && is_small(file - 1) && bytes <= target => {
                last.files.end += 1;
            }
            last => {
                let first = last.map_or(0, |last| last.shards.end);
                let count = ((size + target / 2) / target).max(1) as usize;
                runs.push(Run { files: file..file + 1, shards: first..first + count });
                bytes = size;
            }
        }
    }
    runs
}

/// The files of each task on a cluster: one file, or a run of small ones.
pub fn tasks(inputs: &[Arc<dyn Input>]) -> Vec<Range<usize>> {
    let sizes: Vec<_> = inputs.iter().map(|input| input.size()).collect();
    plan(&sizes, ShardSize::default()).into_iter().map(|run| run.files).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of files and of shards in each run.
    fn counts(megabytes: &[u64]) -> Vec<(usize, usize)> {
        let sizes: Vec<_> = megabytes.iter().map(|size| size << 20).collect();
        let runs = plan(&sizes, ShardSize::default());
        runs.iter().map(|run| (run.files.len(), run.shards.len())).collect()
    }

    #[test]
    fn only_huge_files_are_cut_and_only_many_small_ones_are_joined() {
        assert_eq!(counts(&[0, 1, 50, 191, 192, 1280]), [1, 1, 1, 1, 2, 10].map(|n| (1, n)));
        assert_eq!(counts(&[4; 100]), [(1, 1); 100]);
        let mixed = [&[1; 200][..], &[300], &[0; 9]].concat();
        assert_eq!(counts(&mixed), [(128, 1), (72, 1), (1, 2), (9, 1)]);
    }
}
