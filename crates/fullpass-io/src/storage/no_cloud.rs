//! Stands in for the `cloud` module in a build without that feature. No object can be made.

use std::io::{self, Read};
use std::ops::Range;

use bytes::Bytes;
use fullpass_core::{Result, error};

use super::Metadata;
use super::url::Url;

pub(super) enum Object {}

pub(super) use {Object as Download, Object as Ranges, Object as Upload};

macro_rules! never {
    ($(fn $name:ident($($argument:ty),*) -> $result:ty;)*) => {
        $(pub fn $name(&self, $(_: $argument),*) -> $result {
            match *self {}
        })*
    };
}

impl Object {
    pub fn at(url: &Url) -> Result<Self> {
        Err(error!(Usage, "a URL needs a build of fullpass with the `cloud` feature").in_file(url))
    }

    never! {
        fn find() -> Result<Option<Metadata>>;
        fn list() -> Result<Vec<(Url, Metadata)>>;
        fn claim() -> Result<bool>;
        fn delete() -> Result<()>;
        fn copy_to(&Self) -> Result<()>;
        fn ranges(Metadata) -> Ranges;
        fn read(Range<u64>) -> Result<Bytes>;
        fn read_some(u64, usize) -> Result<Bytes>;
        fn preloading(Vec<Range<u64>>) -> Result<Ranges>;
        fn reading_ahead_to(u64) -> Ranges;
        fn download(Metadata) -> Download;
        fn pending() -> io::Result<&[u8]>;
        fn upload() -> Upload;
        fn write(&[u8]) -> Result<usize>;
        fn finish() -> Result<()>;
    }
}

impl Read for Download {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        match *self {}
    }
}
