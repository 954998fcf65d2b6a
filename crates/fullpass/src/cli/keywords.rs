//! The `run` command as a function call: each flag is a keyword, with no list to keep in step.

use std::ffi::OsString;

use clap::{Args, FromArgMatches};
use fullpass_core::{Result, bail, error, no_such};
use fullpass_engine::{Engine, Job, Monitor};

use super::Host;
use super::flags::JobFlags;

/// What a keyword is given.
pub enum Keyword {
    /// For a flag that takes no value.
    Switch(bool),
    /// One for each time that the flag would be written.
    Values(Vec<OsString>),
}

/// The job that `keywords` describe, and the engine for it. The caller may yet add splits.
pub fn parse_run(
    keywords: Vec<(String, Keyword)>,
    host: &dyn Host,
    monitor: impl Monitor + 'static,
) -> Result<(Job, Engine)> {
    let command = clap::Command::new("run").no_binary_name(true).disable_help_flag(true);
    let command = JobFlags::augment_args(command).mut_arg("analyze", |flag| flag.required(false));
    let mut arguments = Vec::new();
    for (name, given) in keywords {
        arguments.extend(spell(&command, &name, given)?);
    }
    let flags =
        command.try_get_matches_from(arguments).and_then(|m| JobFlags::from_arg_matches(&m));
    let flags = flags.map_err(|usage| {
        let text = usage.to_string();
        error!(
            Usage,
            "{}",
            text.trim_start_matches("error: ").split("\n\n").next().unwrap_or(&text)
        )
    })?;
    Ok((flags.job(host)?, flags.engine(host, monitor)?))
}

/// The arguments for one keyword. `--no-materialize` may also be `materialize=False`.
fn spell(command: &clap::Command, name: &str, given: Keyword) -> Result<Vec<OsString>> {
    let flags = || command.get_arguments().filter_map(|flag| Some((flag.get_long()?, flag)));
    let wanted = name.replace('_', "-");
    let is_wanted = |long: &str| long == wanted || long.strip_prefix("no-") == Some(&wanted);
    let Some((long, flag)) = flags().find(|(long, _)| is_wanted(long)) else {
        let known: Vec<_> = flags().map(|(long, _)| long.replace('-', "_")).collect();
        bail!(Usage, "{}", no_such("option", name, known.iter().map(String::as_str)));
    };
    let with_value = |value| OsString::from_iter([format!("--{long}=").into(), value]);
    Ok(match (given, flag.get_action().takes_values()) {
        (Keyword::Values(values), true) => values.into_iter().map(with_value).collect(),
        (Keyword::Switch(is_on), false) if is_on == (long == wanted) => {
            vec![format!("--{long}").into()]
        }
        (Keyword::Switch(_), false) => Vec::new(),
        (Keyword::Switch(_), true) => bail!(Usage, "{name} takes a value, not True or False"),
        (Keyword::Values(_), false) => bail!(Usage, "{name} must be True or False"),
    })
}
