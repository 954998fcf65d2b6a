//! What hyper leaves to the socket: a limit on the time to send, and a close that loses nothing.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep, sleep};

/// A client that has been silent for this long is not in the middle of a request.
const QUIET: Duration = Duration::from_millis(200);

pub struct Connection {
    stream: TcpStream,
    timeout: Duration,
    /// When to give up on a response that the client is slow to take.
    sending: Option<Pin<Box<Sleep>>>,
    closing: Option<Closing>,
}

struct Closing {
    quiet: Pin<Box<Sleep>>,
    deadline: Instant,
}

impl Connection {
    pub fn new(stream: TcpStream, timeout: Duration) -> Self {
        // It fails only if the client has already gone, which the first read will show.
        drop(stream.set_nodelay(true));
        Self { stream, timeout, sending: None, closing: None }
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, timeout, sending, .. } = self.get_mut();
        let written = Pin::new(stream).poll_write_vectored(context, parts);
        if written.is_ready() {
            return written;
        }
        ready!(sending.get_or_insert_with(|| Box::pin(sleep(*timeout))).as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper flushes once it has written all that it holds.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.sending = None;
        Pin::new(&mut self.stream).poll_flush(context)
    }

    /// Closing with input unread resets the connection, and a client that was refused while it was
    /// still sending would never learn why. So the rest of its request is read and dropped.
    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { stream, timeout, closing, .. } = self.get_mut();
        if closing.is_none() {
            ready!(Pin::new(&mut *stream).poll_shutdown(context))?;
        }
        let Closing { quiet, deadline } = closing.get_or_insert_with(|| Closing {
            quiet: Box::pin(sleep(QUIET)),
            deadline: Instant::now() + *timeout,
        });
        let mut unwanted = [0; 16 << 10];
        loop {
            let mut unwanted = ReadBuf::new(&mut unwanted);
            if Pin::new(&mut *stream).poll_read(context, &mut unwanted)?.is_pending() {
                return quiet.as_mut().poll(context).map(Ok);
            }
            if unwanted.filled().is_empty() || Instant::now() > *deadline {
                return Poll::Ready(Ok(()));
            }
            quiet.as_mut().reset(Instant::now() + QUIET);
        }
    }
}
