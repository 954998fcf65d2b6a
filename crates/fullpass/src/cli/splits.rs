//! From `[NAME=]GLOB` to splits.

use fullpass_core::Result;
use fullpass_engine::{Dataset, Split};

use super::read_flags::ReadFlags;

/// Opens each `[NAME=]GLOB`. Globs with the same name make one split.
pub fn splits(arguments: &[String], reading: &ReadFlags) -> Result<Vec<Split>> {
    let named = group_by_name(arguments).into_iter();
    named
        .map(|(name, globs)| Split::new(name, Dataset::open_with(globs, &reading.options())?))
        .collect()
}

fn group_by_name(arguments: &[String]) -> Vec<(&str, Vec<&str>)> {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for argument in arguments {
        let named = argument.split_once('=').filter(|(name, _)| Split::is_name(name));
        let (name, glob) = named.unwrap_or((Split::name_in(argument), argument));
        match groups.iter_mut().find(|(known, _)| *known == name) {
            Some((_, globs)) => globs.push(glob),
            None => groups.push((name, vec![glob])),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_word_before_the_sign_is_a_name() {
        let arguments = ["data/day=1/*", "eval=a=b", "./day=1/*"].map(String::from);
        let expected = [("train", vec!["data/day=1/*", "./day=1/*"]), ("eval", vec!["a=b"])];
        assert_eq!(group_by_name(&arguments), expected);
    }
}
