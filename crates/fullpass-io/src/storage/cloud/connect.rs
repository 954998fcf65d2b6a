//! From a URL and the environment to a client.

use std::sync::Arc;
use std::time::Duration;

use fullpass_core::{Result, bail, error};
use object_store::aws::AmazonS3Builder;
use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey};
use object_store::{BackoffConfig, ClientConfigKey, ObjectStore, RetryConfig};

use crate::storage::url::Url;

/// Rides out throttling and dropped connections, yet reports a wrong address within seconds.
const RETRIES: RetryConfig = RetryConfig {
    backoff: BackoffConfig {
        init_backoff: Duration::from_millis(100),
        max_backoff: Duration::from_secs(5),
        base: 2.0,
    },
    max_retries: 10,
    retry_timeout: Duration::from_secs(120),
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Service {
    S3,
    Google,
}

impl Service {
    pub fn of(url: &Url) -> Result<Self> {
        match &*url.scheme {
            "s3" | "s3a" => Ok(Self::S3),
            "gs" => Ok(Self::Google),
            _ => bail!(Usage, "only local paths and s3:// and gs:// URLs can be used"),
        }
    }
}

/// All that a client is made from. When the environment changes, so does the client.
#[derive(PartialEq, Eq, Hash)]
pub struct Settings {
    service: Service,
    bucket: String,
    variables: Vec<(String, String)>,
}

impl Settings {
    pub fn of(url: &Url) -> Result<Self> {
        let service = Service::of(url)?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if !url.bucket.starts_with(char::is_alphanumeric) || !url.bucket.chars().all(is_plain) {
            bail!(Usage, "'{}' is not the name of a bucket", url.bucket);
        }
        let prefix = if service == Service::S3 { "aws_" } else { "google_" };
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            let (name, value) = (name.to_str()?.to_ascii_lowercase(), value.into_string().ok()?);
            (name.starts_with(prefix) && !value.is_empty()).then_some((name, value))
        });
        let mut variables: Vec<_> = variables.collect();
        // So AWS_REGION comes after AWS_DEFAULT_REGION, and wins.
        variables.sort();
        Ok(Self { service, bucket: url.bucket.clone(), variables })
    }

    pub fn connect(&self) -> Result<Arc<dyn ObjectStore>> {
        // To spell an endpoint with http:// is to allow it.
        let allows_http = self.variables.iter().any(|(name, value)| {
            (name.contains("endpoint") || name == "google_base_url") && value.starts_with("http://")
        });
        let store = match self.service {
            Service::S3 => {
                let builder = AmazonS3Builder::new().with_allow_http(allows_http);
                let builder =
                    self.known().fold(builder, |b, (key, value)| b.with_config(key, value));
                let store = builder.with_bucket_name(&self.bucket).with_retry(RETRIES).build();
                store.map(|store| Arc::new(store) as _)
            }
            Service::Google => {
                let http = GoogleConfigKey::Client(ClientConfigKey::AllowHttp);
                let builder =
                    GoogleCloudStorageBuilder::new().with_config(http, allows_http.to_string());
                let builder =
                    self.known().fold(builder, |b, (key, value)| b.with_config(key, value));
                let store = builder.with_bucket_name(&self.bucket).with_retry(RETRIES).build();
                store.map(|store| Arc::new(store) as _)
            }
        };
        store.map_err(|cause| error!(Usage, "the settings for this store are wrong: {cause}"))
    }

    /// The variables that mean something to the library.
    fn known<Key: std::str::FromStr>(&self) -> impl Iterator<Item = (Key, &String)> {
        self.variables.iter().filter_map(|(name, value)| Some((name.parse().ok()?, value)))
    }
}
