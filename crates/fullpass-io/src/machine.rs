//! How much memory there is.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The bytes that data may take: half of what the machine has, or of what the process is allowed.
pub fn usable_memory() -> usize {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(ram);
    let total = system.cgroup_limits().map_or(system.total_memory(), |cgroup| cgroup.total_memory);
    // Reserved addresses run well ahead of the memory in use.
    let total = address_space().map_or(total, |bytes| total.min(bytes / 2));
    // A system that does not say gets no limit.
    usize::try_from(total / 2).ok().filter(|&bytes| bytes > 0).unwrap_or(usize::MAX)
}

/// What `ulimit -v` allows the process, if anything bounds it.
fn address_space() -> Option<u64> {
    let limits = cfg!(target_os = "linux").then(|| std::fs::read_to_string("/proc/self/limits"));
    limits?.ok()?.split_once("Max address space")?.1.split_whitespace().next()?.parse().ok()
}
