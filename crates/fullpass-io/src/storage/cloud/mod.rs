//! Amazon S3 and Google Cloud Storage, through `object_store`.

mod connect;
mod download;
mod failure;
mod object;
mod ranges;
mod session;
mod upload;

pub(super) use download::Download;
pub(super) use object::Object;
pub(super) use ranges::Ranges;
pub(super) use upload::Upload;
