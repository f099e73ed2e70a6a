//! Why a workbook is refused.

use crate::error::Error;
use crate::table::read::errors::damaged;
use std::fmt::Display;

pub fn unreadable(cause: impl Display) -> Error {
    let mut error = damaged("spreadsheet");
    error.message += &format!(" ({cause})");
    error
}

pub fn password_protected() -> Error {
    error!("the file is protected by a password";
        "open it in a spreadsheet, and save a copy without the password")
}

pub fn no_workbook() -> Error {
    error!("the file is an Office document, but no xlsx, xls or ods workbook";
        "copy its table into a spreadsheet, and save that as xlsx or CSV")
}

/// Its number formats are out of reach, so 10% would be read as 0.1.
pub fn unsupported(format: &str) -> Error {
    error!("rgs does not read {format} workbooks"; "open it in a spreadsheet, and save it as xlsx")
}
