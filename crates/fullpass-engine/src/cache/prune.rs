//! Deleting what no recent job has used.

use std::collections::HashSet;
use std::time::Duration;

use fullpass_core::Result;
use fullpass_io::storage::Location;

use super::Cache;
use super::folder::scratch_within;
use super::name::Name;

/// What pruning did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pruned {
    /// The number of files that were deleted.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
    /// The size of the cache that is left.
    pub bytes_left: u64,
}

impl Cache {
    /// Deletes the files in the cache `folder` that no job has written or used within `period`.
    ///
    /// Only files that a cache named are touched. A job that is running recomputes what it misses.
    pub fn prune(folder: impl Into<Location>, period: Duration) -> Result<Pruned> {
        let folder = folder.into();
        drop(folder.as_path().map(scratch_within));
        let (recent, old): (Vec<_>, Vec<_>) =
            Name::list(&folder)?.into_iter().partition(|(name, _)| name.age() < period);
        let jobs = recent.iter().filter(|(name, _)| name.input.is_none());
        let jobs: Vec<Location> = jobs.map(|(name, _)| name.within(&folder)).collect();
        let mut used = HashSet::new();
        for list in Location::map_each(&jobs, Location::read)? {
            used.extend(String::from_utf8_lossy(&list).lines().filter_map(Name::parse));
        }

        let (kept, unused): (Vec<_>, Vec<_>) =
            old.into_iter().partition(|(name, _)| used.contains(name));
        let files: Vec<Location> = unused.iter().map(|(name, _)| name.within(&folder)).collect();
        Location::map_each(&files, Location::delete)?;
        let size = |files: &[(Name, u64)]| files.iter().map(|(_, size)| size).sum::<u64>();
        Ok(Pruned {
            files: files.len(),
            bytes: size(&unused),
            bytes_left: size(&recent) + size(&kept),
        })
    }
}
