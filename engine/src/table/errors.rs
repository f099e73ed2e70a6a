//! The libraries' errors as rgs's own.

use crate::error::Error;
use polars::error::PolarsError;
use rust_xlsxwriter::XlsxError;

impl From<PolarsError> for Error {
    fn from(cause: PolarsError) -> Self {
        Self::new(cause.to_string().lines().next().unwrap_or_default())
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::new(cause.to_string())
    }
}

impl From<XlsxError> for Error {
    fn from(cause: XlsxError) -> Self {
        Self::new(cause.to_string()).hint(
            "a sheet holds 1,048,575 rows, 16,384 columns and 32,767 characters a cell; \
             use .csv or .parquet",
        )
    }
}
