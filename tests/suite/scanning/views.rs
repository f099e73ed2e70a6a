//! Descriptions, counts and summaries of scanned tables.
