//! Cross-validates one call for each combination of some settings.

mod results;
mod search;
mod settings;
mod shared_rows;
mod stored;
mod trial;

pub use search::Tune;
pub use settings::describe_settings;
pub use stored::RESTORERS;
