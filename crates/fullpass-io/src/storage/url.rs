//! The name of an object, or of the folder that a prefix stands for.

use std::fmt;

/// `scheme://bucket/key`. As in the stores' own tools, nothing in the key is percent-encoded.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Url {
    pub scheme: String,
    pub bucket: String,
    /// With no slash at either end. Empty for the bucket itself.
    pub key: String,
}

impl Url {
    /// `None` if `text` is a path.
    pub fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.split_once(":/")?;
        let scheme = scheme.to_ascii_lowercase();
        // One letter is a Windows drive. Python's `pathlib` takes one slash from a URL.
        let is_scheme = scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if !(is_scheme && rest.starts_with('/') || matches!(&*scheme, "s3" | "gs")) {
            return None;
        }
        let mut names = rest.split('/').filter(|name| !name.is_empty());
        let bucket = names.next().unwrap_or_default().to_owned();
        Some(Self { scheme, bucket, key: names.collect::<Vec<_>>().join("/") })
    }

    pub fn with_key(&self, key: &str) -> Self {
        let key = key.trim_matches('/').to_owned();
        Self { scheme: self.scheme.clone(), bucket: self.bucket.clone(), key }
    }

    /// The key of the folder that holds this, and the name within it.
    pub fn split(&self) -> Option<(&str, &str)> {
        (!self.key.is_empty()).then(|| self.key.rsplit_once('/').unwrap_or(("", &self.key)))
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.key.is_empty() { "" } else { "/" };
        write!(f, "{}://{}{slash}{}", self.scheme, self.bucket, self.key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_urls_from_paths() {
        for text in ["s3://b/a b/c%20", "S3://b//a b/c%20/", "s3:/b/a b/c%20"] {
            assert_eq!(Url::parse(text).unwrap().to_string(), "s3://b/a b/c%20");
        }
        for text in ["data/a.csv", "C://data", "./s3://b", "12:/x", "s3"] {
            assert_eq!(Url::parse(text), None, "{text}");
        }
    }
}
