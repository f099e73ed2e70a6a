//! What a terminal does for a program on Unix, and must be asked for on Windows.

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
