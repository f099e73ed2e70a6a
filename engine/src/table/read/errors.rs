//! The refusal that the formats share.

use crate::error::Error;

/// `format` is its name, such as "Parquet".
pub fn damaged(format: &str) -> Error {
    error!("the {format} file is cut short or damaged"; "copy or export it again")
}
