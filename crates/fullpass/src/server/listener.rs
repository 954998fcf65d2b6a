//! Accepting connections until a signal comes, and then draining them.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlBreak, CtrlC, ctrl_break, ctrl_c};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::connection::Connection;

/// Further clients wait to be accepted.
pub const MAX_CONNECTIONS: usize = 4096;
pub const MAX_HEADER_BYTES: usize = 64 << 10;

/// The pause after a failure to accept, such as a want of file descriptors, which soon passes.
const ACCEPT_RETRY: Duration = Duration::from_millis(20);

/// Answers with `router` until a signal, and then until the requests that have begun are answered
/// or another signal comes.
pub async fn serve(socket: TcpListener, router: Router, timeout: Duration, mut stop: StopSignals) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(timeout).max_header_size(MAX_HEADER_BYTES);
    // A client may close its side once it has sent its request.
    http.half_close(true);
    let (places, open) = (Arc::new(Semaphore::new(MAX_CONNECTIONS)), GracefulShutdown::new());
    loop {
        let (stream, place) = tokio::select! {
            accepted = accept(&socket, &places) => accepted,
            () = stop.next() => break,
        };
        let stream = TokioIo::new(Connection::new(stream, timeout));
        let service = TowerToHyperService::new(router.clone());
        let connection = open.watch(http.serve_connection(stream, service));
        // A connection fails only by its client's doing.
        tokio::spawn(async move { drop((connection.await, place)) });
    }
    drop(socket);
    tokio::select! {
        () = open.shutdown() => {}
        () = stop.next() => {}
    }
}

async fn accept(
    socket: &TcpListener,
    places: &Arc<Semaphore>,
) -> (TcpStream, OwnedSemaphorePermit) {
    let place = places.clone().acquire_owned().await.expect("the semaphore is never closed");
    loop {
        match socket.accept().await {
            Ok((stream, _)) => return (stream, place),
            Err(_) => tokio::time::sleep(ACCEPT_RETRY).await,
        }
    }
}

/// Ctrl-C, and the system's way to ask a process to end.
#[cfg(unix)]
pub struct StopSignals(Signal, Signal);
#[cfg(windows)]
pub struct StopSignals(CtrlC, CtrlBreak);

impl StopSignals {
    #[cfg(unix)]
    pub fn new() -> io::Result<Self> {
        Ok(Self(signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?))
    }

    #[cfg(windows)]
    pub fn new() -> io::Result<Self> {
        Ok(Self(ctrl_c()?, ctrl_break()?))
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}
