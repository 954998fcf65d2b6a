//! The HTTP server behind `fullpass serve`. `docs/serving.md` describes it for its clients.
//!
//! [`listener`] accepts connections and drains them, [`routes`] reads each request within the
//! limits, and [`service`] turns its body into a response's.

mod connection;
mod listener;
mod metrics;
mod refusal;
mod routes;
mod service;

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::time::Duration;

use fullpass_core::{FittedTransform, Result, error};
use fullpass_io::RequestLimits;
use tokio::net::TcpListener;
use tokio::runtime::Builder;

use self::listener::StopSignals;
use self::service::Service;

/// How to serve.
pub struct Options {
    pub host: String,
    pub port: u16,
    pub threads: NonZeroUsize,
    pub limits: RequestLimits,
    /// For each of: a request's headers; its body and the work; and sending the response.
    pub timeout: Duration,
}

/// Serves `transform` until SIGTERM or Ctrl-C, and then finishes the requests that have begun.
/// `on_ready` is given the address once connections and signals are taken.
pub fn serve(
    transform: FittedTransform,
    options: &Options,
    on_ready: impl FnOnce(SocketAddr),
) -> Result<()> {
    let Options { host, port, threads, .. } = options;
    let failed = |cause| error!(Io, "cannot serve on {host}, port {port}: {cause}");
    let router = routes::router(Service::new(transform, options.limits)?, options);
    let runtime = Builder::new_multi_thread().worker_threads(threads.get()).enable_all().build();
    let runtime = runtime.map_err(failed)?;
    let served = runtime.block_on(async {
        let (socket, signals) = (TcpListener::bind((&**host, *port)).await?, StopSignals::new()?);
        on_ready(socket.local_addr()?);
        listener::serve(socket, router, options.timeout, signals).await;
        Ok(())
    });
    // Work whose request has timed out is not worth waiting for.
    runtime.shutdown_background();
    served.map_err(failed)
}
