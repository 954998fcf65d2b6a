//! The passes over datasets that fit and apply a fullpass transform.
