//! The arguments of a view of a scanned table.
