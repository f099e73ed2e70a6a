//! Questions to tables and to models.

pub mod overview;
