//! The body of a request, in JSON or as an Arrow stream, through to that of its response.
//!
//! The first byte chooses the one input of the transform.
#![no_main]

use std::sync::LazyLock;

use bytes::Bytes;
use fullpass_core::{FittedTransform, Tensor};
use fullpass_fuzz::{accepted, identity, unwind_panics};
use fullpass_io::{ArrowRequests, JsonRequests, RequestFormat, RequestLimits};

const DTYPES: [&str; 8] =
    ["int64", "float32", "bytes", "string", "float64", "uint8", "bool", "timestamp"];
const SHAPES: [&str; 8] = ["?", "", "[*]?", "[*]", "[2]?", "[2, 2]", "[*, *]?", "[*, 2]?"];
const NAMES: [&str; 2] = ["x", "outer.x"];
const LIMITS: RequestLimits = RequestLimits { rows: 1000, bytes: 1 << 20 };

static SERVICES: LazyLock<Vec<(FittedTransform, JsonRequests, ArrowRequests)>> =
    LazyLock::new(|| {
        let service = |choice: usize| {
            let ty = [DTYPES[choice % 8], SHAPES[choice / 8 % 8]].concat();
            let transform = identity(NAMES[choice / 64], &ty);
            (transform.clone(), JsonRequests::new(&transform), ArrowRequests::new(&transform))
        };
        (0..128).map(service).collect()
    });

libfuzzer_sys::fuzz_target!(init: unwind_panics(), |input: &[u8]| check(input));

fn check(input: &[u8]) {
    let Some((&choice, body)) = input.split_first() else { return };
    let (transform, json, arrow) = &SERVICES[usize::from(choice) % SERVICES.len()];
    let format: &dyn RequestFormat = if ArrowRequests::recognizes(body) { arrow } else { json };
    let Some(batch) = accepted(format.decode(Bytes::copy_from_slice(body), LIMITS)) else { return };
    let (column, ty) = (&batch.columns[0], &transform.inputs()[0].ty);
    assert!(batch.rows <= LIMITS.rows && column.rows() == batch.rows);
    assert_eq!(column.values.len(), column.shape.count(ty.rank()));

    let rows = |column: &Tensor| -> Vec<String> {
        (0..column.rows()).map(|row| format!("{:?}", column.row(ty.dtype, row))).collect()
    };
    // A response is a request too, and must say the same.
    let response = format.encode(batch.rows, &[column]).unwrap();
    let unlimited = RequestLimits { bytes: usize::MAX, ..LIMITS };
    assert_eq!(rows(&format.decode(response.into(), unlimited).unwrap().columns[0]), rows(column));
}
