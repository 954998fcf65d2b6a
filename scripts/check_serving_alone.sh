#!/usr/bin/env bash
# Fails if the `fullpass` crate, without its default features, depends on more than serving needs.
set -euo pipefail

crates=$(cargo tree --package fullpass --no-default-features --edges normal --prefix none --locked)
if grep -E '^(fullpass-(engine|io)|arrow|parquet|object_store|tokio|axum|hyper|http|clap)' <<<"$crates"; then
    echo "error: put the crates above behind a feature of crates/fullpass" >&2
    exit 1
fi
