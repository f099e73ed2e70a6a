//! Expressions within the groups of scanned rows.
