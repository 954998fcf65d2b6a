//! An object being written: in one request if it is small, and otherwise in parts.

use std::collections::VecDeque;

use fullpass_core::Result;
use object_store::{MultipartUpload, ObjectStoreExt, PutPayloadMut};

use super::Object;
use super::session::Request;

/// Above the 5 MiB that stores demand. At their limit of 10,000 parts, an object is 78 GiB.
const PART: usize = 8 << 20;
const PARTS_AT_ONCE: usize = 2;

pub struct Upload {
    object: Object,
    buffer: PutPayloadMut,
    multipart: Option<Box<dyn MultipartUpload>>,
    parts: VecDeque<Request<()>>,
}

impl Upload {
    pub(super) fn new(object: Object) -> Self {
        Self { object, buffer: PutPayloadMut::new(), multipart: None, parts: VecDeque::new() }
    }

    /// Takes some of `bytes`, and gives their number.
    pub fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        if self.buffer.content_length() == PART {
            self.send_part()?;
        }
        let count = bytes.len().min(PART - self.buffer.content_length());
        self.buffer.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    pub fn finish(mut self) -> Result<()> {
        if self.multipart.is_some() && !self.buffer.is_empty() {
            self.send_part()?;
        }
        self.parts.drain(..).try_for_each(Request::wait)?;
        let (multipart, whole) = (self.multipart.take(), std::mem::take(&mut self.buffer));
        let complete = self.object.start(|store, path| async move {
            let Some(mut multipart) = multipart else {
                return store.put(&path, whole.into()).await;
            };
            let completed = multipart.complete().await;
            if completed.is_err() {
                drop(multipart.abort().await);
            }
            completed
        });
        complete.wait().map(drop)
    }

    fn send_part(&mut self) -> Result<()> {
        if self.parts.len() == PARTS_AT_ONCE {
            self.parts.pop_front().map_or(Ok(()), Request::wait)?;
        }
        let multipart = match &mut self.multipart {
            Some(multipart) => multipart,
            none => {
                let begin =
                    self.object.start(|store, at| async move { store.put_multipart(&at).await });
                none.insert(begin.wait()?)
            }
        };
        let part = multipart.put_part(std::mem::take(&mut self.buffer).into());
        self.parts.push_back(self.object.start(|_, _| part));
        Ok(())
    }
}

/// A store keeps the parts of an upload, and charges for them, until it is told to give up.
impl Drop for Upload {
    fn drop(&mut self) {
        self.parts.clear();
        if let Some(mut multipart) = self.multipart.take() {
            drop(self.object.start(|_, _| async move { multipart.abort().await }).wait());
        }
    }
}
