//! From the body of a request to that of its response. Nothing here waits or knows of HTTP.

use axum::body::Bytes;
use fullpass_core::{FittedTransform, Result, Tensor, UnknownTokens, Workspace, catch_panic};
use fullpass_io::{ArrowRequests, JsonRequests, RequestFormat, RequestLimits};

use super::metrics::Metrics;

/// A body of this size is about a dozen rows of a usual table.
const QUICK_BYTES: usize = 8 << 10;

pub struct Service {
    pub transform: FittedTransform,
    pub limits: RequestLimits,
    pub metrics: Metrics,
    pub json: JsonRequests,
    pub arrow: ArrowRequests,
    unknown_tokens: UnknownTokens,
    /// Whether the size of a request says how much work it is.
    is_predictable: bool,
}

impl Service {
    pub fn new(transform: FittedTransform, limits: RequestLimits) -> Result<Self> {
        transform.require_row_wise("a server")?;
        let unknown_tokens = UnknownTokens::of(&transform)?;
        Ok(Self {
            limits,
            metrics: Metrics::new(&transform, &unknown_tokens),
            json: JsonRequests::new(&transform),
            arrow: ArrowRequests::new(&transform),
            unknown_tokens,
            is_predictable: !(transform.program().makes_lists() || transform.calls_functions()),
            transform,
        })
    }

    /// Buffers in which to answer requests.
    pub fn workspace(&self) -> Workspace {
        Workspace::within(self.limits.room())
    }

    /// Whether `body` is sure to be so little work that another thread is not worth waking.
    pub fn is_quick(&self, body: &[u8]) -> bool {
        self.is_predictable && body.len() <= QUICK_BYTES && !ArrowRequests::recognizes(body)
    }

    /// Transforms every row of `body`, or none.
    pub fn answer(
        &self,
        format: &dyn RequestFormat,
        body: Bytes,
        workspace: &mut Workspace,
    ) -> Result<Vec<u8>> {
        catch_panic(|| {
            let (batch, fields) = (format.decode(body, self.limits)?, self.transform.inputs());
            let (rows, inputs) = (batch.rows, &batch.columns);
            let outputs = self.transform.program().run(workspace, rows, |at| &inputs[at])?;
            let outputs: Vec<&Tensor> = outputs.collect();
            let response = format.encode(rows, &outputs)?;

            let named = |name: &str| &inputs[fields.partition_point(|field| *field.name < *name)];
            self.metrics.count_rows(&batch, &self.unknown_tokens.count(rows, named, &outputs)?);
            Ok(response)
        })
    }
}
