//! What a function declares of its missing results.

/// Where a function's missing results come from, which tells them from undefined ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gaps {
    /// It gives them on purpose, as `number` does for a word.
    Meant,
    /// It has none: it asks whether its argument has a value, and an undefined one has not.
    Tested,
    /// From any argument that is missing in the row. Any other is undefined, as `sqrt(-1)` is.
    Spread,
    /// From other rows of its first argument, as in `lag`.
    Carried,
    /// From the value that the conditions choose. Each condition stands before its value.
    Chosen,
    /// From its last argument, which stands in for the first.
    Filled,
}
