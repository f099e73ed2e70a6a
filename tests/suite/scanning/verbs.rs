//! Verbs and summaries of scanned tables.
