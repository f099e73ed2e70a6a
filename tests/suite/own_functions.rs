//! Functions of one's own.
