//! TFX's folder of examples, whose `Split-train` is analyzed and whose other splits are not.

use std::path::is_separator;

use fullpass_core::{Result, bail};

use crate::{Dataset, Engine, Job, Split};

const PREFIX: &str = "Split-";
const TRAIN: &str = "train";

impl Split {
    /// The name of the split that `path` is in: that of its `Split-NAME` folder, or else `train`.
    #[doc(hidden)]
    pub fn name_in(path: &str) -> &str {
        folder_in(path).map_or(TRAIN, |(name, _)| name)
    }
}

/// The name in the last `Split-NAME` of `path`, and the path up to there.
fn folder_in(path: &str) -> Option<(&str, &str)> {
    let mut starts = path.rmatch_indices(PREFIX).map(|(start, _)| start);
    starts.find_map(|start| {
        let name = path[start + PREFIX.len()..].split(is_separator).next()?;
        let is_whole = start == 0 || path[..start].ends_with(is_separator);
        (is_whole && Split::is_name(name))
            .then(|| (name, &path[..start + PREFIX.len() + name.len()]))
    })
}

/// Whether `patterns`, in leading to `paths`, reached a split's folder without spelling it.
pub(crate) fn sweeps_splits(patterns: &[String], paths: &[String]) -> bool {
    let mut folders: Vec<_> = paths.iter().filter_map(|path| folder_in(path)).collect();
    folders.dedup();
    let is_spelled = |name| patterns.iter().any(|p| folder_in(p).is_some_and(|(n, _)| n == name));
    folders.into_iter().any(|(name, _)| !is_spelled(name))
}

impl Dataset {
    fn paths(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().map(|input| input.name().unwrap_or_default())
    }

    /// The files in each split's folder, with `train` first.
    fn by_split(&self) -> Vec<Split> {
        let mut splits: Vec<Split> = Vec::new();
        // An empty file has no path, and no rows to put anywhere.
        for (input, path) in self.inputs.iter().zip(self.paths()).filter(|(_, p)| !p.is_empty()) {
            let name = Split::name_in(path);
            let position =
                splits.iter().position(|split| split.name == name).unwrap_or_else(|| {
                    splits.push(Split { name: name.to_owned(), data: Dataset::default() });
                    splits.len() - 1
                });
            splits[position].data.inputs.push(input.clone());
        }
        splits.sort_by_key(|split| split.name != TRAIN);
        splits
    }
}

impl Engine {
    /// What to fit on when `data` is all that is given.
    pub(crate) fn to_analyze(&self, data: &Dataset) -> Result<Dataset> {
        let (train, others) = held_out(&Split { name: TRAIN.to_owned(), data: data.clone() })?;
        if !others.is_empty() {
            let others = folders(&others);
            self.monitor
                .warn(&format!("only Split-train is analyzed, as in TFX, and not {others}"))?;
        }
        self.warn_of_mixing(&train.data).map(|()| train.data)
    }

    /// `job`, in which each folder of examples has given way to its splits.
    pub(crate) fn with_tfx_splits(&self, job: &Job) -> Result<Job> {
        let (mut analyze, mut transform) = (Vec::new(), Vec::new());
        for split in &job.analyze {
            let (train, others) = held_out(split)?;
            analyze.push(train);
            transform.extend(others);
        }
        transform.extend(separated(&job.transform));
        // A split that is given twice, as by `--analyze examples --transform examples`, is one.
        let has_folder = job.analyze.iter().chain(&job.transform).any(|s| s.data.has_splits);
        let mut all = analyze.clone();
        for split in transform {
            let is_same = |s: &Split| s.name == split.name && s.data.paths().eq(split.data.paths());
            if !has_folder || split.data.paths().any(str::is_empty) || !all.iter().any(is_same) {
                all.push(split);
            }
        }
        self.warn_of_mixing(&Dataset::chain(analyze.iter().map(|split| &split.data)))?;
        Ok(Job { transform: all.split_off(analyze.len()), analyze, ..job.clone() })
    }

    /// A shell spells out every split that `examples/*` matches, just as one who means it does.
    fn warn_of_mixing(&self, analyzed: &Dataset) -> Result<()> {
        match &analyzed.by_split()[..] {
            splits @ [_, _, ..] => self.monitor.warn(&format!(
                "{} are analyzed together; to fit on Split-train alone, give the folder they are in",
                folders(splits)
            )),
            _ => Ok(()),
        }
    }
}

/// `splits`, in which a folder of examples with no name of its own has given way to its splits.
pub(crate) fn separated(splits: &[Split]) -> Vec<Split> {
    let parts = |split: &Split| match split.data.has_splits && split.name == TRAIN {
        true => split.data.by_split(),
        false => vec![split.clone()],
    };
    splits.iter().flat_map(parts).collect()
}

/// The part of `split` that is analyzed, and those that are only transformed.
fn held_out(split: &Split) -> Result<(Split, Vec<Split>)> {
    let mut parts = if split.data.has_splits { split.data.by_split() } else { Vec::new() };
    if parts.len() < 2 {
        return Ok((split.clone(), Vec::new()));
    }
    let (name, found) = (&split.name, folders(&parts));
    if name != TRAIN {
        bail!(Usage, "'{name}' holds several splits, {found}; name each, or leave the name out");
    } else if parts[0].name != TRAIN {
        bail!(Usage, "of the splits {found}, none is Split-train; give the folder to analyze");
    }
    Ok((parts.remove(0), parts))
}

fn folders(splits: &[Split]) -> String {
    let names: Vec<String> = splits.iter().map(|split| format!("{PREFIX}{}", split.name)).collect();
    names.join(" and ")
}
