//! Operators that move elements about within a row.
