//! The routes, and the limits on the size of a request and on its time.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use fullpass_core::{Field, Result, Workspace, error};
use fullpass_io::{ArrowRequests, JsonRequests, RequestFormat, RequestLimits};
use http_body_util::BodyExt;
use serde_json::json;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

use super::Options;
use super::listener::{MAX_CONNECTIONS, MAX_HEADER_BYTES};
use super::refusal::Refusal;
use super::service::Service;

/// Bodies over this size are held only so many at a time, which bounds the memory that they take.
const LARGE_BODY_BYTES: u64 = 64 << 10;
const MAX_LARGE_BODIES: usize = 64;

thread_local! {
    /// For quick requests, so it stays small.
    static WORKSPACE: RefCell<Option<Workspace>> = const { RefCell::new(None) };
}

struct Server {
    service: Service,
    timeout: Duration,
    large_bodies: Arc<Semaphore>,
    /// One for each thread that may work on a request that is not quick.
    workers: Arc<Semaphore>,
}

type Shared = State<Arc<Server>>;

pub fn router(service: Service, options: &Options) -> Router {
    const ROUTES: &str = "POST /v1/transform, and GET /v1/metadata, /healthz and /metrics";
    let no_route = |status| move || async move { Refusal::new(status, format!("use {ROUTES}")) };
    Router::new()
        .route("/v1/transform", post(transform))
        .route("/v1/metadata", get(metadata))
        .route("/healthz", get(async || "ok\n"))
        .route("/metrics", get(metrics))
        .fallback(no_route(StatusCode::NOT_FOUND))
        .method_not_allowed_fallback(no_route(StatusCode::METHOD_NOT_ALLOWED))
        .with_state(Arc::new(Server {
            service,
            timeout: options.timeout,
            large_bodies: Arc::new(Semaphore::new(MAX_LARGE_BODIES)),
            workers: Arc::new(Semaphore::new(options.threads.get())),
        }))
}

async fn transform(State(server): Shared, request: Request) -> Response {
    let start = Instant::now();
    let response = server.transform(request, start + server.timeout).await.into_response();
    server.service.metrics.count_request(response.status(), start.elapsed());
    response
}

async fn metadata(State(server): Shared) -> impl IntoResponse {
    let Service { transform, limits, .. } = &server.service;
    let describe = |Field { name, ty, .. }: &Field| json!({"name": name, "type": ty.to_string()});
    let metadata = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "inputs": Vec::from_iter(transform.inputs().iter().map(describe)),
        "outputs": Vec::from_iter(transform.outputs().iter().map(|output| describe(&output.field))),
        "limits": {
            "body_bytes": limits.bytes,
            "header_bytes": MAX_HEADER_BYTES,
            "instances": limits.rows,
            "nesting": JsonRequests::MAX_NESTING,
            "connections": MAX_CONNECTIONS,
            "timeout_seconds": server.timeout.as_secs_f64(),
        },
    });
    ([(CONTENT_TYPE, "application/json")], metadata.to_string())
}

async fn metrics(State(server): Shared) -> impl IntoResponse {
    let text = server.service.metrics.to_string();
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
}

impl Server {
    async fn transform(
        self: &Arc<Self>,
        request: Request,
        deadline: Instant,
    ) -> Result<Response, Refusal> {
        let ((head, body), limits) = (request.into_parts(), self.service.limits);
        if head.headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
            let message = "send the body as it is, with no Content-Encoding";
            return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
        }
        let size = body.size_hint();
        limits.check_bytes(size.lower().try_into().unwrap_or(usize::MAX))?;

        let late = |status, what| {
            let seconds = self.timeout.as_secs_f64();
            Refusal::new(status, format!("{what} within the limit of {seconds} seconds"))
        };
        let busy = |_| late(StatusCode::SERVICE_UNAVAILABLE, "the request could not be answered");
        let _room = match size.upper() {
            Some(..=LARGE_BODY_BYTES) => None,
            _ => Some(timeout_at(deadline, turn(&self.large_bodies)).await.map_err(busy)?),
        };
        let body = timeout_at(deadline, read(body, limits)).await;
        let body =
            body.map_err(|_| late(StatusCode::REQUEST_TIMEOUT, "the body did not come"))??;

        if self.service.is_quick(&body) {
            return Ok(WORKSPACE.with_borrow_mut(|kept| {
                let kept = kept.get_or_insert_with(|| self.service.workspace());
                self.respond(&head.headers, body, kept)
            })?);
        }
        Ok(timeout_at(deadline, self.respond_aside(head.headers, body)).await.map_err(busy)??)
    }

    /// Works on another thread, so that this one goes on answering. Work cannot be stopped, so it
    /// keeps its turn even if its request is given up.
    async fn respond_aside(self: &Arc<Self>, headers: HeaderMap, body: Bytes) -> Result<Response> {
        let (server, turn) = (self.clone(), turn(&self.workers).await);
        let work = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            server.respond(&headers, body, &mut server.service.workspace())
        });
        work.await.map_err(|cause| error!(Internal, "{cause}"))?
    }

    fn respond(&self, headers: &HeaderMap, body: Bytes, space: &mut Workspace) -> Result<Response> {
        let Service { json, arrow, .. } = &self.service;
        let declared = headers.get(CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
        let is_arrow =
            declared.starts_with(arrow.media_type().as_bytes()) || ArrowRequests::recognizes(&body);
        let format: &dyn RequestFormat = if is_arrow { arrow } else { json };
        let mut response = Response::new(self.service.answer(format, body, space)?.into());
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(format.media_type()));
        Ok(response)
    }
}

async fn turn(queue: &Arc<Semaphore>) -> OwnedSemaphorePermit {
    queue.clone().acquire_owned().await.expect("the semaphore is never closed")
}

/// Copies the body into one buffer. Keeping its parts would let tiny ones hold far more memory.
async fn read(mut body: Body, limits: RequestLimits) -> Result<Bytes> {
    let mut bytes = Vec::new();
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|cause| error!(Data, "cannot read the body: {cause}"))?;
        let Some(part) = frame.data_ref() else { continue };
        limits.check_bytes(bytes.len() + part.len())?;
        bytes.extend_from_slice(part);
    }
    Ok(bytes.into())
}
