//! Telling an output that is whole from one that is being put in place.

use fullpass_core::{Result, error};

use super::Location;

/// The file that an output folder in an object store holds for as long as it is not whole.
pub const UNFINISHED: &str = "_UNFINISHED";

/// Refuses the output folder `folder` if it is marked as unfinished.
pub fn require_finished(folder: &Location) -> Result<()> {
    // Someone who may read a part of an output may have no right to look at its top.
    if folder.join(UNFINISHED).is_file().unwrap_or(false) {
        let error = error!(
            Io,
            "this output is unfinished, as its {UNFINISHED} file shows; wait for the job that is \
             writing it or, if that has stopped, run it again with --overwrite"
        );
        return Err(error.in_file(folder));
    }
    Ok(())
}
