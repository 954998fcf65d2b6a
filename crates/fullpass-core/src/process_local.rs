//! What must not outlive a `fork`.

/// A value that only the process that made it may use or drop.
///
/// A forked child has a copy of its parent's memory and none of its threads. Waiting there on a
/// channel or a lock would hang, and cleaning up would delete files that the parent still needs.
pub struct ProcessLocal<T> {
    process: u32,
    /// Taken only to be forgotten.
    value: Option<T>,
}

impl<T> ProcessLocal<T> {
    /// Ties `value` to this process.
    pub fn new(value: T) -> Self {
        Self { process: std::process::id(), value: Some(value) }
    }

    /// The value, unless this process has inherited it.
    pub fn get(&self) -> Option<&T> {
        self.value.as_ref().filter(|_| self.process == std::process::id())
    }
}

impl<T> Drop for ProcessLocal<T> {
    fn drop(&mut self) {
        if self.get().is_none() {
            std::mem::forget(self.value.take());
        }
    }
}
