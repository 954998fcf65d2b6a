//! Counts since the server started, and their text for Prometheus.

use std::fmt::{self, Display, Formatter};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use axum::http::StatusCode;
use fullpass_core::{Batch, FittedTransform, Tensor, UnknownTokens};

/// Every status that `/v1/transform` gives, so that each series exists before its first event.
const STATUSES: [u16; 7] = [200, 400, 408, 413, 415, 500, 503];
const BUCKET_SECONDS: [f64; 12] =
    [0.000_025, 0.000_1, 0.000_25, 0.001, 0.002_5, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0];

#[derive(Default)]
pub struct Metrics {
    requests: [Counter; STATUSES.len()],
    /// The requests in each bucket alone, and then those past the last.
    durations: [Counter; BUCKET_SECONDS.len() + 1],
    nanoseconds: Counter,
    instances: Counter,
    /// For each input, its label and the instances that lacked it.
    missing: Vec<(String, Counter)>,
    vocabularies: Vec<Tokens>,
}

/// What was looked up on the way to one output.
struct Tokens {
    output: usize,
    label: String,
    unknown: Counter,
    all: Counter,
}

impl Metrics {
    pub fn new(transform: &FittedTransform, tokens: &UnknownTokens) -> Self {
        let missing =
            transform.inputs().iter().map(|input| (label(&input.name), Counter::default()));
        let outputs = transform.outputs().iter().enumerate();
        let vocabularies = outputs.filter(|(at, _)| tokens.concerns(*at)).map(|(at, output)| {
            let (unknown, all) = Default::default();
            Tokens { output: at, label: label(&output.field.name), unknown, all }
        });
        Self { missing: missing.collect(), vocabularies: vocabularies.collect(), ..Self::default() }
    }

    pub fn count_request(&self, status: StatusCode, duration: Duration) {
        if let Some(at) = STATUSES.iter().position(|&known| known == status.as_u16()) {
            self.requests[at].add(1);
        }
        let seconds = duration.as_secs_f64();
        self.durations[BUCKET_SECONDS.partition_point(|&edge| edge < seconds)].add(1);
        self.nanoseconds.add(duration.as_nanos() as u64);
    }

    /// Counts rows that were answered, given each output's unknown tokens and all its tokens.
    pub fn count_rows(&self, inputs: &Batch, tokens: &[[u64; 2]]) {
        self.instances.add(inputs.rows as u64);
        for ((_, missing), column) in self.missing.iter().zip(&inputs.columns) {
            missing.add((0..inputs.rows).filter(|&row| has_no_value(column, row)).count() as u64);
        }
        for Tokens { output, unknown, all, .. } in &self.vocabularies {
            all.add(tokens[*output][1]);
            unknown.add(tokens[*output][0]);
        }
    }

    fn write_requests(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let statuses = STATUSES.iter().zip(&self.requests);
        let samples =
            statuses.map(|(status, count)| (format!("{{code=\"{status}\"}}"), count.get()));
        family(f, "requests_total", "counter", "Requests to /v1/transform, by status.", samples)?;

        let (mut samples, mut count) = (Vec::new(), 0);
        let edges = BUCKET_SECONDS.iter().map(f64::to_string).chain(["+Inf".to_owned()]);
        for (edge, requests) in edges.zip(&self.durations) {
            count += requests.get();
            samples.push((format!("_bucket{{le=\"{edge}\"}}"), count as f64));
        }
        samples.push(("_sum".to_owned(), self.nanoseconds.get() as f64 / 1e9));
        samples.push(("_count".to_owned(), count as f64));
        let help = "Time from a request's headers to its response being ready.";
        family(f, "request_duration_seconds", "histogram", help, samples)
    }

    fn write_features(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let missing = || self.missing.iter().map(|(label, count)| (label, count.get()));
        let help = "Instances that had no value for an input.";
        family(f, "feature_missing_total", "counter", help, missing())?;
        let rates = missing().map(|(label, count)| (label, share(count, &self.instances)));
        family(f, "feature_missing_rate", "gauge", "Their share of all instances.", rates)?;

        let tokens = || self.vocabularies.iter();
        let all = tokens().map(|of| (&of.label, of.all.get()));
        family(f, "feature_tokens_total", "counter", "Tokens looked up for an output.", all)?;
        let unknown = tokens().map(|of| (&of.label, of.unknown.get()));
        family(f, "feature_oov_total", "counter", "Tokens out of vocabulary.", unknown)?;
        let rates = tokens().map(|of| (&of.label, share(of.unknown.get(), &of.all)));
        family(f, "feature_oov_rate", "gauge", "Their share of all tokens.", rates)
    }
}

/// Prometheus's text format.
impl Display for Metrics {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_requests(f)?;
        let instances = [("", self.instances.get())];
        family(f, "instances_total", "counter", "Instances transformed.", instances)?;
        self.write_features(f)
    }
}

/// Writes one metric, given what follows its name in each sample, and the sample's value.
fn family(
    f: &mut Formatter<'_>,
    name: &str,
    kind: &str,
    help: &str,
    samples: impl IntoIterator<Item = (impl Display, impl Display)>,
) -> fmt::Result {
    writeln!(f, "# HELP fullpass_{name} {help}\n# TYPE fullpass_{name} {kind}")?;
    samples.into_iter().try_for_each(|(rest, value)| writeln!(f, "fullpass_{name}{rest} {value}"))
}

fn label(feature: &str) -> String {
    let escaped = feature.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    format!("{{feature=\"{escaped}\"}}")
}

/// An empty list counts, since that is how a schema for tf.Examples holds a missing value.
fn has_no_value(column: &Tensor, row: usize) -> bool {
    column.shape.elements(0, row..row + 1).all(|element| column.nulls.get(element))
}

fn share(part: u64, whole: &Counter) -> f64 {
    part as f64 / whole.get().max(part).max(1) as f64
}

#[derive(Default)]
struct Counter(AtomicU64);

impl Counter {
    /// Most counts are of rare events, and adding nothing would still make cores take turns.
    fn add(&self, count: u64) {
        if count > 0 {
            self.0.fetch_add(count, Relaxed);
        }
    }

    fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}
