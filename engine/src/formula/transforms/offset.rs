//! A term without a coefficient.

use super::declaration::{Shape, TermFunction, X, bind_x};
use crate::expr::signature::signature;

pub const OFFSET: TermFunction = TermFunction {
    signature: signature(
        "offset",
        "A term whose coefficient is fixed at 1.",
        "load credit\npoisson Cards ~ Student + offset(log(Age))",
        &[X],
    ),
    bind: |matched, binder| Ok((bind_x(matched, binder)?, Shape::Offset)),
};
