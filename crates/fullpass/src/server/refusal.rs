//! Why a request gets no rows, as a status and as JSON.

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use fullpass_core::{Error, ErrorKind};
use fullpass_io::RequestLimits;
use serde_json::json;

pub struct Refusal {
    status: StatusCode,
    message: String,
    /// The position of the instance at fault, counted from 0.
    instance: Option<u64>,
    /// The features of which one is at fault.
    features: Vec<String>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), instance: None, features: Vec::new() }
    }
}

/// The line of the module file stays out: the server's paths are not the client's business.
impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            _ if RequestLimits::caused(&error) => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::Data | ErrorKind::Mismatch | ErrorKind::Schema => StatusCode::BAD_REQUEST,
            _ => {
                crate::cli::tell(&format!("error: {error}"));
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        Self {
            instance: error.record().map(|record| record - 1),
            features: error.columns().to_vec(),
            ..Self::new(status, error.message())
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self { status, message, instance, features } = self;
        let place = [
            instance.map(|instance| format!("instance {instance}")),
            (!features.is_empty()).then(|| format!("feature '{}'", features.join("', '"))),
        ];
        let error = match place.into_iter().flatten().collect::<Vec<_>>().join(", ") {
            place if place.is_empty() => message,
            place => format!("{place}: {message}"),
        };
        let feature = features.first().filter(|_| features.len() == 1);
        let body = json!({"error": error, "instance": instance, "feature": feature});
        (status, [(CONTENT_TYPE, "application/json")], body.to_string()).into_response()
    }
}
