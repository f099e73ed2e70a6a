//! Within a group, a statement does what it does on that group alone.
