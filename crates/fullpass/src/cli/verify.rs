//! The `verify` command. Applying tf.Transform's SavedModel takes TensorFlow, so the host compares.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use fullpass_core::Result;

use super::{Host, print};

/// Two transforms, and the rows on which to compare them.
#[derive(Args)]
#[command(
    override_usage = "fullpass verify <TFT_GRAPH> <TRANSFORM_GRAPH> [OPTIONS] --input <GLOB>..."
)]
pub struct Verify {
    /// The folder that tf.Transform wrote
    #[arg(value_name = "TFT_GRAPH")]
    pub reference: PathBuf,
    /// The folder that fullpass wrote
    pub transform_graph: PathBuf,
    /// Raw rows to give to both
    #[arg(long, value_name = "GLOB", required = true, num_args = 1..)]
    pub input: Vec<String>,
    /// How many rows to compare, from the first
    #[arg(long, value_name = "N", default_value = "10000")]
    pub rows: NonZeroUsize,
    /// Floats agree if they differ by at most this, or by this share of their size
    #[arg(long, value_name = "NUMBER", default_value = "1e-5", value_parser = tolerance)]
    pub tolerance: f64,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..1.0).contains(number));
    number.ok_or("expected a number that is at least 0 and less than 1, such as 1e-5")
}

impl Verify {
    /// Gives the exit status.
    pub(super) fn execute(&self, host: &dyn Host) -> Result<u8> {
        let (report, agree) = host.verify(self)?;
        print(&report);
        Ok(u8::from(!agree))
    }
}
