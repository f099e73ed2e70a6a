//! Where the table is among a file's records. Every line is a row, or is named in the receipt.
//!
//! ```text
//! Station,12         a preamble                  sections
//!
//! Rain by town       a title                     title
//! town,2020,2021     the names                   header, names
//! ,mm,mm             more of the header          header
//! Arden,610,720      the rows                    body
//! Total,610,720      a total                     total
//!
//! Source: made up    notes, or a second table    ending
//! ```
//!
//! The first four are told from a [`Preview`] of the file, by `top` and `vocabulary`.

mod block;
mod body;
mod columns;
mod ending;
mod header;
mod names;
mod preview;
mod sections;
mod sheet;
mod start;
mod title;
mod top;
mod total;
mod vocabulary;

pub use block::Block;
pub use body::{Body, plain_number};
pub use preview::Preview;
pub use sheet::read_sheet;
pub use start::Layout;
