//! Work that idle threads may help with, and that never waits for a busy one.
//!
//! A thread that waits in a parallel iterator takes on other tasks, such as writing a shard. If it
//! is the one reading a file, the file then stands still and every other thread runs out of work.

use std::sync::{Arc, Mutex, mpsc};

use fullpass_core::{Result, catch_panic, lock};

/// The result of `work` for each index below `count`, in order.
pub fn map_helped<T: Send + 'static>(
    count: usize,
    work: impl Fn(usize) -> Result<T> + Send + Sync + 'static,
) -> Vec<Result<T>> {
    let (left, work) = (Arc::new(Mutex::new(0..count)), Arc::new(work));
    let (report, reports) = mpsc::channel();
    let drain = move || {
        for at in std::iter::from_fn(|| lock(&left).next()) {
            drop(report.send((at, catch_panic(|| work(at)))));
        }
    };
    // The global pool is left alone, since it would not survive a `fork`.
    let threads = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
    for _ in 1..threads.min(count) {
        rayon::spawn(drain.clone());
    }
    drain();
    let mut results: Vec<_> = reports.iter().take(count).collect();
    results.sort_unstable_by_key(|&(at, _)| at);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    fn pool() -> rayon::ThreadPool {
        rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap()
    }

    #[test]
    fn an_idle_thread_helps_and_the_order_is_kept() {
        let both = Barrier::new(2);
        let work = move |at| {
            both.wait();
            Ok(at)
        };
        let results = pool().install(|| map_helped(100, work));
        assert!(results.into_iter().map(Result::unwrap).eq(0..100));
    }

    #[test]
    fn a_busy_thread_is_not_waited_for() {
        let both = Barrier::new(2);
        let counts = pool().broadcast(|thread| {
            let count = if thread.index() == 0 { map_helped(9, Ok).len() } else { 0 };
            both.wait();
            count
        });
        assert_eq!(counts, [9, 0]);
    }
}
