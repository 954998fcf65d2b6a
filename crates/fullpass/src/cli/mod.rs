//! The `fullpass` command, shared by the plain binary and the Python package.

mod arguments;
mod completions;
mod export;
mod flags;
mod keywords;
mod read_flags;
mod refit;
mod runner;
#[cfg(feature = "http")]
mod serve;
mod splits;
mod verify;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use arguments::{Command, Explain, Run, Transform};
use clap::Parser;
use fullpass_core::{ErrorKind, FittedTransform, Result, catch_panic};
use fullpass_engine::cluster::Launcher;
use fullpass_engine::{Dataset, Dialect, Exporter, Monitor, Preprocessing};
use fullpass_io::Schema;
pub use keywords::{Keyword, parse_run};
use splits::splits;
pub use verify::Verify;

use crate::load;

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

    /// What writes the export of this name.
    fn exporter(&self, format: &str) -> Result<Arc<dyn Exporter>>;

    /// What runs tasks for the runner of this name, given its `arguments`.
    fn launcher(&self, runner: &str, arguments: &[String]) -> Result<Arc<dyn Launcher>>;

    /// Applies both transforms, and gives a report and whether they agree.
    fn verify(&self, comparison: &Verify) -> Result<(String, bool)>;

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
    let compares = matches!(command, Command::Diff(_) | Command::Verify(_));
    let failed = if compares { refit::Diff::FAILED } else { 1 };
    match catch_panic(|| execute(command, &host)) {
        Ok(status) => status,
        Err(error) if error.kind() == ErrorKind::Interrupted => {
            tell("interrupted; nothing was written");
            INTERRUPTED
        }
        Err(error) => {
            tell(&format!("error: {error}"));
            failed
        }
    }
}

/// Gives the exit status.
fn execute(command: Command, host: &Arc<dyn Host>) -> Result<u8> {
    let done = match command {
        Command::Run(arguments) => run(arguments, host),
        Command::Transform(arguments) => transform(arguments, host),
        Command::Explain(arguments) => explain(arguments, host),
        Command::Export(arguments) => arguments.execute(&**host),
        Command::Diff(arguments) => return arguments.execute(),
        Command::Verify(arguments) => return arguments.execute(&**host),
        #[cfg(feature = "http")]
        Command::Serve(arguments) => arguments.execute(&**host),
        Command::Cache(command) => command.execute(),
        Command::Completions(arguments) => {
            arguments.execute();
            Ok(())
        }
        Command::Schema { input, resources, reading } => {
            let schema = resources.engine(Console(host.clone()))?.infer_schema(
                &Dataset::open_with(input, &reading.options())?,
                Dialect::TensorFlow,
            )?;
            print(schema.to_text().trim_end());
            Ok(())
        }
    };
    done.map(|()| 0)
}

fn run(arguments: Run, host: &Arc<dyn Host>) -> Result<()> {
    let mut job = arguments.job.job(&**host)?;
    job.destination.sources.push((&arguments.module_file).into());
    let function = host.load_module(&arguments.module_file, arguments.custom_config.as_deref())?;
    let engine =
        arguments.job.engine(&**host, Console(host.clone()))?.with_code_of(Some(&*function));
    tell(&engine.run(&*function, &job)?.to_string());
    Ok(())
}

fn transform(arguments: Transform, host: &Arc<dyn Host>) -> Result<()> {
    let fitted = load(&arguments.transform_graph)?;
    let function = bind(
        &fitted,
        &**host,
        arguments.module_file.as_deref(),
        arguments.custom_config.as_deref(),
    )?;
    let (splits, mut destination) =
        (splits(&arguments.input, &arguments.reading)?, arguments.output.destination(&**host)?);
    let sources = arguments.module_file.iter().chain([&arguments.transform_graph]);
    destination.sources.extend(sources.map(Into::into));
    let engine = arguments.resources.engine(Console(host.clone()))?;
    let (output, engine) = (destination.folder.clone(), engine.with_code_of(function.as_deref()));
    let engine = arguments.runner.apply(engine, &**host, output, &arguments.resources)?;
    tell(&engine.transform(&fitted, &splits, &destination)?.to_string());
    Ok(())
}

fn explain(arguments: Explain, host: &Arc<dyn Host>) -> Result<()> {
    let explanation = match arguments.module_file.zip(arguments.schema) {
        Some((module_file, schema)) => {
            let function = host.load_module(&module_file, arguments.custom_config.as_deref())?;
            fullpass_engine::explain(&*function, &Schema::read(&schema)?)?
        }
        None => load(arguments.transform_graph.unwrap_or_default())?.explain(),
    };
    print(&explanation.to_string());
    Ok(())
}

/// Gives `fitted` the Python functions of its module file, and gives the module's function.
fn bind(
    fitted: &FittedTransform,
    host: &dyn Host,
    module_file: Option<&Path>,
    custom_config: Option<&str>,
) -> Result<Option<Box<dyn Preprocessing>>> {
    let function = module_file.map(|path| host.load_module(path, custom_config)).transpose()?;
    fullpass_engine::bind(fitted, function.as_deref())?;
    Ok(function)
}

/// Applies `--without`. With no inputs, it spares compiling the transform a second time.
fn without(fitted: FittedTransform, inputs: &[String]) -> Result<FittedTransform> {
    if inputs.is_empty() {
        return Ok(fitted);
    }
    fitted.without(&Vec::from_iter(inputs.iter().map(String::as_str)))
}

/// `println!` would panic on a closed pipe, as in `fullpass explain | head`.
fn print(text: &str) {
    drop(writeln!(std::io::stdout(), "{text}"));
}

pub(crate) fn tell(text: &str) {
    drop(writeln!(std::io::stderr(), "{text}"));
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
