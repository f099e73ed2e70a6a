//! What shells and terminals do for a program on Unix, and leave to it on Windows.

use std::ffi::OsString;

/// With patterns such as `handins\*.rgs` expanded.
#[cfg(windows)]
pub fn arguments() -> impl Iterator<Item = OsString> {
    wild::args_os()
}

#[cfg(not(windows))]
pub fn arguments() -> impl Iterator<Item = OsString> {
    std::env::args_os()
}

/// A console prints the codes for colour and movement as text until it is asked to obey them.
#[cfg(windows)]
pub fn obeys_escapes() -> bool {
    static OBEYS: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    *OBEYS.get_or_init(|| anstyle_query::windows::enable_ansi_colors() == Some(true))
}

#[cfg(not(windows))]
pub fn obeys_escapes() -> bool {
    true
}
