//! What went wrong in a store, in words that say what to do.

use fullpass_core::{Error, error};
use object_store::Error as Failure;

use super::connect::Service;
use crate::storage::url::Url;

pub fn explain(failure: &Failure, url: &Url) -> Error {
    let (keys, address) = match Service::of(url) {
        Ok(Service::Google) => ("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_BASE_URL"),
        _ => ("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", "AWS_REGION and AWS_ENDPOINT_URL"),
    };
    let text = failure.to_string();
    // A failure to list is not classified, but the store's answer is in its text.
    let (code, said) = (element(&text, "Code"), element(&text, "Message"));
    let is_denied = text.contains("403 Forbidden") || text.contains("401 Unauthorized");
    let error = match failure {
        _ if code == Some("NoSuchBucket") => error!(Io, "there is no bucket '{}'", url.bucket),
        Failure::NotFound { .. } => error!(Io, "there is no such file"),
        Failure::Precondition { .. } => error!(Data, "the file changed while it was being read"),
        _ if is_denied => {
            let said = said.map_or_else(String::new, |said| format!(" ({said})"));
            error!(Io, "access is denied{said}; check {keys}, and what they are allowed to do")
        }
        _ => {
            error!(Io, "the request failed: {}; check {address}, and {keys}", reason(failure, said))
        }
    };
    error.in_file(url)
}

/// What the store said, or else the library's account and the system's.
fn reason(failure: &Failure, said: Option<&str>) -> String {
    let causes = std::iter::successors(Some(failure as &dyn std::error::Error), |e| e.source());
    let root = causes.last().map(ToString::to_string).unwrap_or_default();
    match (said, failure.to_string()) {
        (Some(said), _) => said.to_owned(),
        (None, text) if text.contains(&root) => text,
        (None, text) => format!("{text}: {root}"),
    }
}

fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    Some(xml.split_once(&format!("<{name}>"))?.1.split_once('<')?.0)
}
