//! Joining, stacking, reshaping and cross-tables.
