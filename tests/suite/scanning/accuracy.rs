//! Digits that survive a scan in parts.
