//! The rows left out of a fit, and how that is told.

use crate::words::{counted, grouped, listed};

#[derive(Clone, Debug, Default)]
pub struct Dropped {
    /// For missing values.
    pub count: usize,
    /// Columns or terms, each with its number of missing rows.
    pub causes: Vec<(String, usize)>,
    /// Complete rows with a weight or a frequency of zero.
    pub weightless: usize,
    /// Rows that are alone in an absorbed group.
    pub singletons: usize,
    /// The rows of absorbed groups in which every count is zero.
    pub all_zero: usize,
}

impl Dropped {
    pub(super) fn listed_causes(&self) -> String {
        let spell = |(name, count): &(String, usize)| format!("{name} ({})", grouped(*count));
        listed(self.causes.iter().map(spell))
    }

    pub fn total(&self) -> usize {
        self.count + self.weightless + self.singletons + self.all_zero
    }

    pub fn note(&self) -> Option<String> {
        self.note_naming("weight")
    }

    /// `zero` is what the weightless rows have none of.
    pub fn note_naming(&self, zero: &str) -> Option<String> {
        let mut parts = Vec::new();
        if self.count > 0 {
            let rows = counted(self.count, "row");
            let causes = self.listed_causes();
            parts.push(format!("{rows} with missing values in {causes}"));
        }
        if self.weightless > 0 {
            let rows = counted(self.weightless, "row");
            parts.push(format!("{rows} with a {zero} of zero"));
        }
        if self.singletons > 0 {
            let rows = counted(self.singletons, "singleton");
            parts.push(format!("{rows} (alone in an absorbed group)"));
        }
        if self.all_zero > 0 {
            let rows = counted(self.all_zero, "row");
            parts.push(format!("{rows} of absorbed groups whose counts are all 0"));
        }
        (!parts.is_empty()).then(|| format!("Left out {}.", parts.join(", and ")))
    }
}
