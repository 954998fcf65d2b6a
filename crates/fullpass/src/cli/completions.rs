//! The `completions` command.

use clap::{Arg, Args, CommandFactory, ValueHint};
use clap_complete::Shell;

use super::arguments::Command;
use super::print;

#[derive(Args)]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub fn execute(&self) {
        // Written to memory first, since the generator panics on a closed pipe.
        let mut script = Vec::new();
        let mut command = with_hints(Command::command());
        clap_complete::generate(self.shell, &mut command, "fullpass", &mut script);
        print(String::from_utf8_lossy(&script).trim_end());
    }
}

fn with_hints(command: clap::Command) -> clap::Command {
    let hinted = |argument: Arg| match hint(&argument) {
        Some(hint) => argument.value_hint(hint),
        None => argument,
    };
    command.mut_args(hinted).mut_subcommands(with_hints)
}

/// What an argument takes, going by its name in the help, so that a new flag completes unaided.
/// A switch takes nothing, and a choice lists its own values.
fn hint(argument: &Arg) -> Option<ValueHint> {
    if !argument.get_action().takes_values() || !argument.get_possible_values().is_empty() {
        return None;
    }
    let name = argument.get_value_names()?.first()?;
    Some(if name == "FILE" || name.ends_with("GLOB") {
        ValueHint::FilePath
    } else if argument.get_value_hint() == ValueHint::AnyPath {
        ValueHint::DirPath
    } else {
        ValueHint::Other
    })
}
