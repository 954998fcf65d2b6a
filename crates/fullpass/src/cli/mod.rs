//! The `fullpass` command, shared by the plain binary and the Python package.

mod arguments;
mod read_flags;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use arguments::{Command, Explain, Resources, Run, Transform, splits};
use clap::Parser;
use fullpass_core::{ErrorKind, FittedTransform, Result, catch_panic};
use fullpass_engine::{Dataset, Destination, Dialect, Engine, Job, Monitor, Preprocessing, Report};
use fullpass_io::Schema;

use crate::ProgressBar;

/// What a shell reports for a process that SIGINT ended.
const INTERRUPTED: u8 = 130;

/// What the command needs from the program that it runs in.
pub trait Host: Send + Sync {
    /// Loads the `preprocessing_fn` of a module file. `custom_config` is JSON.
    fn load_module(
        &self,
        path: &Path,
        custom_config: Option<&str>,
    ) -> Result<Box<dyn Preprocessing>>;

    /// Fails if the user has pressed Ctrl-C.
    fn check_interrupt(&self) -> Result<()>;
}

/// Runs the command, given the arguments after its name, and gives the exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>, host: Arc<dyn Host>) -> u8 {
    let command = match Command::try_parse_from(arguments) {
        Ok(command) => command,
        Err(usage) => {
            drop(usage.print());
            return usage.exit_code() as u8;
        }
    };
    match catch_panic(|| execute(command, &host)) {
        Ok(()) => 0,
        Err(error) if error.kind() == ErrorKind::Interrupted => {
            tell("interrupted; nothing was written");
            INTERRUPTED
        }
        Err(error) => {
            tell(&format!("error: {error}"));
            1
        }
    }
}

fn execute(command: Command, host: &Arc<dyn Host>) -> Result<()> {
    match command {
        Command::Run(arguments) => run(arguments, host),
        Command::Transform(arguments) => transform(arguments, host),
        Command::Explain(arguments) => explain(arguments, host),
        Command::Schema { input, resources, reading } => {
            let schema = engine(&resources, host)?.infer_schema(
                &Dataset::open_with(input, &reading.options())?,
                Dialect::TensorFlow,
            )?;
            print(schema.to_text().trim_end());
            Ok(())
        }
    }
}

fn run(arguments: Run, host: &Arc<dyn Host>) -> Result<()> {
    let mut job =
        Job::new(splits(&arguments.analyze, &arguments.reading)?, arguments.output.destination()?);
    job.transform = splits(&arguments.transform, &arguments.reading)?;
    job.schema = arguments.schema.as_deref().map(Schema::read).transpose()?;
    let function = host.load_module(&arguments.module_file, arguments.custom_config.as_deref())?;
    summarize(&engine(&arguments.resources, host)?.run(&*function, &job)?, &job.destination);
    Ok(())
}

fn transform(arguments: Transform, host: &Arc<dyn Host>) -> Result<()> {
    let fitted = FittedTransform::load(&arguments.transform_graph)?;
    let load = |path| host.load_module(path, arguments.custom_config.as_deref());
    let function = arguments.module_file.as_deref().map(load).transpose()?;
    fullpass_engine::bind(&fitted, function.as_deref())?;
    let (splits, destination) =
        (splits(&arguments.input, &arguments.reading)?, arguments.output.destination()?);
    summarize(
        &engine(&arguments.resources, host)?.transform(&fitted, &splits, &destination)?,
        &destination,
    );
    Ok(())
}

fn explain(arguments: Explain, host: &Arc<dyn Host>) -> Result<()> {
    let explanation = match arguments.module_file.zip(arguments.schema) {
        Some((module_file, schema)) => {
            let function = host.load_module(&module_file, arguments.custom_config.as_deref())?;
            fullpass_engine::explain(&*function, &Schema::read(&schema)?)?
        }
        None => FittedTransform::load(arguments.transform_graph.unwrap_or_default())?.explain(),
    };
    print(&explanation.to_string());
    Ok(())
}

fn summarize(report: &Report, destination: &Destination) {
    let splits: Vec<_> =
        report.rows.iter().map(|(name, rows)| format!("{name}: {rows} rows")).collect();
    tell(&format!("wrote {} ({})", destination.folder.display(), splits.join(", ")));
}

/// `println!` would panic on a closed pipe, as in `fullpass explain | head`.
fn print(text: &str) {
    drop(writeln!(std::io::stdout(), "{text}"));
}

fn tell(text: &str) {
    drop(writeln!(std::io::stderr(), "{text}"));
}

fn engine(resources: &Resources, host: &Arc<dyn Host>) -> Result<Engine> {
    let engine = Engine::new(resources.threads)?
        .with_memory_limit(resources.memory_limit.unwrap_or_default());
    Ok(engine.with_monitor(ProgressBar::around(Console(host.clone()))))
}

struct Console(Arc<dyn Host>);

impl Monitor for Console {
    fn check(&self) -> Result<()> {
        self.0.check_interrupt()
    }

    fn warn(&self, message: &str) -> Result<()> {
        tell(&format!("warning: {message}"));
        Ok(())
    }
}
