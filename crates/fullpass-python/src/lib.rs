//! The Python bindings of fullpass.
