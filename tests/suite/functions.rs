//! The everyday functions, categories, and values that are undefined.
