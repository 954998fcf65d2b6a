//! A fitted transform as a folder, with the schemas and vocabularies where TFX puts them.

use std::fs;
use std::io::Write;
use std::path::Path;

use fullpass_core::{
    ASSETS_FOLDER, Error, FittedTransform, Node, Result, Strings, Values, VocabularyFile,
    VocabularyFormat, error,
};

use crate::storage::{Location, require_finished};
use crate::{Schema, write_gzip_records};

/// Where a job's output folder has its transform.
pub const GRAPH_FOLDER: &str = "transform_graph";

/// The file that makes a folder a saved transform.
pub const GRAPH_MANIFEST: &str = "fullpass.json";

/// Loads the transform saved in `folder`, or in its `transform_graph`.
pub fn read_graph_folder(folder: impl Into<Location>) -> Result<FittedTransform> {
    read_found_folder(&find_graph_folder(folder.into())?)
}

/// Loads the transform in a folder that has been [found](find_graph_folder).
pub fn read_found_folder(folder: &Location) -> Result<FittedTransform> {
    folder.read_locally(|path| FittedTransform::load(path))
}

/// Whichever of `given` and its `transform_graph` holds a saved transform.
pub fn find_graph_folder(given: Location) -> Result<Location> {
    let output = given.parent().filter(|_| given.file_name().is_some_and(|n| n == GRAPH_FOLDER));
    output.iter().chain([&given]).try_for_each(require_finished)?;
    for folder in [given.clone(), given.join(GRAPH_FOLDER)] {
        if folder.join(GRAPH_MANIFEST).is_file()? {
            return Ok(folder);
        }
    }
    Err(error!(Io, "not a fitted transform: there is no {GRAPH_MANIFEST} in it").in_file(given))
}

/// Writes every file of `transform` into `folder`, which holds none of them yet.
pub fn write_graph_folder(transform: &FittedTransform, folder: &Location) -> Result<()> {
    folder.write_locally(|path| write_files(transform, path))
}

fn write_files(transform: &FittedTransform, folder: &Path) -> Result<()> {
    let assets = folder.join(ASSETS_FOLDER);
    create_folder(&assets)?;
    for (name, file) in transform.vocabularies() {
        let (path, entries) = (assets.join(file.file_name(name)), entries(file)?);
        // Whether two names are one is for the file system to say: many ignore letter case.
        if path.symlink_metadata().is_ok() {
            let error =
                error!(Graph, "vocabulary '{name}' would replace another's file; rename it");
            return Err(error.in_file(file.file_name(name)));
        }
        match file.format {
            VocabularyFormat::Text => write(&path, &lines(&entries))?,
            VocabularyFormat::TfrecordGzip => write_gzip_records(&path, entries.iter())?,
        }
    }

    let (raw, transformed) = (folder.join("metadata"), folder.join("transformed_metadata"));
    let schema = Schema::of_outputs(transform.outputs()).to_text();
    for (folder, schema) in [(&raw, &transform.raw_schema().text), (&transformed, &schema)] {
        create_folder(folder)?;
        write(&folder.join("schema.pbtxt"), schema.as_bytes())?;
    }
    let asset_map = serde_json::json!(transform.asset_map()).to_string();
    write(&transformed.join("asset_map"), asset_map.as_bytes())?;
    transform.write_graph(folder)
}

/// Each token, after its score and a space if the file has scores.
fn entries(file: &VocabularyFile) -> Result<Strings> {
    let tokens = file.tokens.fitted_value()?;
    let scores = file.scores.as_ref().map(Node::fitted_value).transpose()?;
    let mut entries = Strings::default();
    for index in 0..tokens.values.len() {
        entries.push_with(|entry| {
            if let Some(scores) = &scores {
                for (place, score) in scores.shape.elements(1, index..index + 1).enumerate() {
                    entry.extend((place > 0).then_some(b','));
                    spell(&scores.values, score, entry);
                }
                entry.push(b' ');
            }
            spell(&tokens.values, index, entry);
        });
    }
    Ok(entries)
}

fn spell(values: &Values, index: usize, out: &mut Vec<u8>) {
    let written = match values {
        Values::Bytes(strings) => out.write_all(strings.get(index)),
        Values::Bool(flags) => write!(out, "{}", flags[index]),
        Values::Int(integers) => write!(out, "{}", integers[index]),
        Values::F32(floats) => write!(out, "{:?}", floats[index]),
        Values::F64(floats) => write!(out, "{:?}", floats[index]),
    };
    written.expect("writing to memory cannot fail");
}

/// A line break within a token is escaped, so that a token's line number is always its id.
fn lines(entries: &Strings) -> Vec<u8> {
    let mut text = Vec::with_capacity(entries.parts().1.len() + entries.len());
    for entry in entries.iter() {
        for &byte in entry {
            match byte {
                b'\n' => text.extend_from_slice(b"\\n"),
                b'\r' => text.extend_from_slice(b"\\r"),
                _ => text.push(byte),
            }
        }
        text.push(b'\n');
    }
    text
}

fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::io(path, cause))
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).map_err(|cause| Error::io(path, cause))
}
