//! Generalised linear models on scanned tables.
