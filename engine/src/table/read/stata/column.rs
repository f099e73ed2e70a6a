//! One variable's values, as the records give them.

use super::dates;
use super::encoding::LOSSLESS;
use crate::error::Result;
use crate::table::read::errors::damaged;
use crate::table::read::labels::{Meaning, Variable};
use crate::table::text::Encoder;
use dta::stata::dta::long_string_ref::LongStringRef;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::value::Value;
use dta::stata::dta::value_label_table::ValueLabelTable;
use dta::stata::dta::variable::Variable as Declaration;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::missing_value::MissingValue;
use dta::stata::stata_double::StataDouble;
use foldhash::HashMap;

/// The codes from here up are `.` and `.a` to `.z`.
const FIRST_MISSING: i32 = 2_147_483_621;

#[derive(Default)]
pub struct Column {
    /// For strings, their numbers in order of appearance.
    values: Vec<f64>,
    strings: Encoder,
    long_strings: HashMap<LongStringRef, usize>,
    declared_missing: usize,
}

impl Column {
    pub fn with_capacity(rows: usize) -> Self {
        Self {
            values: Vec::with_capacity(rows),
            ..Self::default()
        }
    }

    pub fn push(&mut self, value: Value) {
        let number = match value {
            Value::Byte(number) => self.number(number.into()),
            Value::Int(number) => self.number(number.into()),
            Value::Long(number) => self.number(number.into()),
            Value::Float(number) => self.number(number.into()),
            Value::Double(number) => self.number(number),
            Value::String(text) => self.strings.encode(&text) as f64,
            Value::LongStringRef(reference) => {
                let next = self.long_strings.len();
                *self.long_strings.entry(reference).or_insert(next) as f64
            }
        };
        self.values.push(number);
    }

    fn number(&mut self, number: StataDouble) -> f64 {
        if matches!(number, StataDouble::Missing(code) if code != MissingValue::System) {
            self.declared_missing += 1;
        }
        number.present().unwrap_or(f64::NAN)
    }

    /// `None` for long strings that are not text.
    pub fn into_variable(
        mut self,
        declaration: &Declaration,
        long_strings: &LongStringTable,
        labels: &ValueLabelTable,
    ) -> Result<Option<Variable>> {
        let meaning = match declaration.variable_type() {
            VariableType::FixedString(_) => Meaning::Text(self.strings.into_levels().to_vec()),
            VariableType::LongString => match resolve(&self.long_strings, long_strings)? {
                Some(texts) => Meaning::Text(texts),
                None => return Ok(None),
            },
            _ => dates::convert(declaration.format(), &mut self.values),
        };
        let labels = match meaning {
            Meaning::Number => labels_of(declaration, labels),
            _ => Vec::new(),
        };
        Ok(Some(Variable {
            name: declaration.name().into(),
            meaning,
            values: self.values,
            labels,
            declared_missing: self.declared_missing,
        }))
    }
}

/// `None` if one of them is not text.
fn resolve(
    references: &HashMap<LongStringRef, usize>,
    table: &LongStringTable,
) -> Result<Option<Vec<String>>> {
    let mut texts = vec![String::new(); references.len()];
    for (reference, &position) in references {
        // The empty string has no entry.
        if reference.variable() == 0 && reference.observation() == 0 {
            continue;
        }
        let entry = table.get(reference);
        let entry = entry.ok_or_else(|| damaged("Stata"))?;
        if entry.is_binary() && entry.data().contains(&0) {
            return Ok(None);
        }
        texts[position] = entry.data_str(LOSSLESS).unwrap_or_default().into();
    }
    Ok(Some(texts))
}

fn labels_of(declaration: &Declaration, table: &ValueLabelTable) -> Vec<(f64, String)> {
    let set = table.get(declaration.value_label_name());
    let entries = set.into_iter().flat_map(|set| set.entries());
    entries
        .filter(|entry| entry.value() < FIRST_MISSING)
        .map(|entry| (entry.value().into(), entry.label().into()))
        .collect()
}
