//! Cross-validation and searches on scanned tables.
