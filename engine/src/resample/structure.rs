//! What folds must know of the data: what tells rows apart, which belong together, and their order.

use crate::error::Result;
use crate::expr::Node;
use crate::formula::{Formula, Variable};
use crate::numeric::stats::order;
use crate::syntax::name_as_typed;
use crate::table::{Kind, Rows, Vector};
use crate::words::listed;
use std::cmp::Ordering;
use std::collections::BTreeMap;

/// The variables of the models that are to share folds.
#[derive(Clone, Default)]
pub struct Structure<'a> {
    pub formulas: Vec<&'a Formula>,
    /// What else a fit reads of each row, such as its weight.
    pub others: Vec<&'a Variable>,
    /// Apart from `others`, because a table and its counted form must get the same folds.
    pub frequencies: Vec<&'a Variable>,
    pub cluster: Option<&'a Variable>,
    /// Folds cannot keep these whole as well, and say so.
    pub second_cluster: Option<&'a Variable>,
    pub order: Option<&'a Variable>,
}

/// Each row's time, and the name that it goes by.
pub(super) struct Times {
    pub name: String,
    pub values: Vector,
}

/// Rows sorted by what they hold.
pub(super) struct ContentOrder {
    pub positions: Vec<u32>,
    keys: Vec<Vector>,
}

/// Refuses values that cannot put `rows` in the order of time. `if_missing` is the hint for a gap.
pub fn require_times(times: &Vector, name: &str, rows: &Rows, if_missing: &str) -> Result<()> {
    require_sortable_in_time(times, name)?;
    if let Some(position) = times.values().iter().position(|time| time.is_nan()) {
        refuse!("{name} is missing in row {}, so the rows cannot be put in order",
            rows.id(position) + 1;
            "{if_missing}");
    }
    Ok(())
}

/// Text sorts in time only if it is of one length and starts with the year, as "2024 Q1" does.
fn require_sortable_in_time(times: &Vector, name: &str) -> Result<()> {
    let levels = times.levels().unwrap_or_default();
    let starts_with_year = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    let sorts = |text: &String| starts_with_year(text) && text.len() == levels[0].len();
    if !levels.iter().all(sorts) {
        refuse!("{name} is text, whose alphabetical order need not be that of time";
            "write order=date({name}) or order=number({name})");
    }
    Ok(())
}

/// Missing values are equal to each other and come last, and -0 is 0.
fn compare_values(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b)
        .unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

fn compare_rows(keys: &[Vector], a: u32, b: u32) -> Ordering {
    keys.iter()
        .map(|key| compare_values(key.values()[a as usize], key.values()[b as usize]))
        .find(|ordering| ordering.is_ne())
        .unwrap_or(Ordering::Equal)
}

impl ContentOrder {
    pub fn new(keys: Vec<Vector>, rows: usize) -> Self {
        // The first key nearly always decides, and is faster to compare where it lies at hand.
        let first = |position: usize| keys.first().map_or(0.0, |key| key.values()[position]);
        let mut keyed: Vec<(f64, u32)> = (0..rows).map(|at| (first(at), at as u32)).collect();
        keyed.sort_unstable_by(|a, b| {
            compare_values(a.0, b.0)
                .then_with(|| compare_rows(&keys, a.1, b.1))
                .then(a.1.cmp(&b.1))
        });
        Self {
            positions: keyed.into_iter().map(|(_, position)| position).collect(),
            keys,
        }
    }

    /// The stretches of rows that the models cannot tell apart.
    pub fn runs(&self) -> impl Iterator<Item = &[u32]> {
        self.positions
            .chunk_by(|&a, &b| compare_rows(&self.keys, a, b).is_eq())
    }

    /// One key that orders the rows, and ties them, as all of its own do.
    pub fn into_ranks(self) -> Vector {
        let mut ranks = vec![0.0; self.positions.len()];
        for (rank, run) in self.runs().enumerate() {
            for &position in run {
                ranks[position as usize] = rank as f64;
            }
        }
        Vector::numbers(ranks)
    }
}

/// The columns that these variables read, by name.
fn columns_of<'a>(variables: impl Iterator<Item = &'a Variable>) -> BTreeMap<&'a str, &'a Node> {
    variables
        .flat_map(Variable::columns)
        .filter_map(|column| Some((column.column_name()?, column)))
        .collect()
}

fn require_unseen<'a>(
    mut variables: impl Iterator<Item = &'a Variable>,
    rows: &Rows,
    remedy: &str,
) -> Result<()> {
    let Some(variable) = variables.find(|variable| variable.uses_model_output(&rows.table)) else {
        return Ok(());
    };
    let error = error!(
        "{} is the output of a model fitted on these rows, so it has seen the held-out ones and \
         cannot be cross-validated", variable.typed;
        "{remedy}");
    Err(error.at(&variable.span))
}

impl<'a> Structure<'a> {
    fn responses(&self) -> impl Iterator<Item = &'a Variable> {
        self.formulas.iter().flat_map(|formula| &formula.response)
    }

    fn predictors(&self) -> impl Iterator<Item = &'a Variable> {
        self.formulas.iter().flat_map(|formula| {
            let terms = formula.variables.iter().chain(&formula.offsets);
            terms.chain(formula.parts.variables())
        })
    }

    /// The first variable that goes by the rows' order, as a lag does.
    pub fn ordered_variable(&self) -> Option<&'a Variable> {
        let mut variables = self.responses().chain(self.predictors());
        variables.find(|variable| variable.inputs.iter().any(Node::uses_order))
    }

    /// Refuses whatever a fit reads that has already seen the response of the rows to be held out.
    pub(super) fn require_no_model_output(&self, rows: &Rows) -> Result<()> {
        require_unseen(
            self.predictors(),
            rows,
            "fit that model on other rows, as split gives, and use its predictions; or put its \
             terms in this formula",
        )?;
        require_unseen(
            self.others.iter().copied(),
            rows,
            "write variance=~ with columns of the data, as in variance=~x, which estimates the \
             weights again in each fold",
        )?;
        require_unseen(
            self.frequencies.iter().copied(),
            rows,
            "freq= is for counts in the data; for weights that each fold estimates again, write \
             variance=~x",
        )
    }

    /// Only what the models read counts, so that other columns and the table's order move no row.
    /// The response comes first, so that two models of it get the same order but for its ties.
    pub(super) fn content_keys(&self) -> Vec<&'a Node> {
        let response_columns = columns_of(self.responses());
        let other_columns = columns_of(self.predictors().chain(self.others.iter().copied()));
        let inputs = self.predictors().flat_map(|variable| &variable.inputs);
        response_columns
            .into_values()
            .chain(other_columns.into_values())
            .chain(inputs.filter(|input| input.uses_order()))
            .collect()
    }

    pub(super) fn content_order(&self, rows: &Rows) -> Result<ContentOrder> {
        let keys = self.content_keys().into_iter().map(|key| key.per_row(rows));
        Ok(ContentOrder::new(keys.collect::<Result<_>>()?, rows.len()))
    }

    /// By `given`, or else the model's order, or else the table's dates. `None` leaves the rows' own.
    pub(super) fn times(&self, given: Option<&Variable>, rows: &Rows) -> Result<Option<Times>> {
        let times = match given.or(self.order) {
            Some(variable) => Some(Times {
                name: variable.typed.clone(),
                values: variable.node().per_row(rows)?,
            }),
            None => self.dates(rows)?,
        };
        let Some(times) = times else { return Ok(None) };
        let if_missing = "filter that row out, or give another time as order=";
        require_times(&times.values, &times.name, rows, if_missing)?;
        Ok(Some(times))
    }

    /// The table's date column. Of several, it is the one that the models use, if they disagree.
    fn dates(&self, rows: &Rows) -> Result<Option<Times>> {
        let mut dates: Vec<(&str, Vector)> = rows
            .table
            .columns()
            .filter(|(_, column)| column.kind == Kind::Date)
            .map(|(name, column)| (name, rows.gather(&column)))
            .collect();
        let used = columns_of(self.predictors());
        if dates.iter().any(|(name, _)| used.contains_key(name)) {
            dates.retain(|(name, _)| used.contains_key(name));
        }
        let Some((name, values)) = dates.first() else {
            return Ok(None);
        };
        let sequence = order(values.values());
        let mut others = dates[1..].iter();
        if others.any(|(_, other)| order(other.values()) != sequence) {
            let names = listed(dates.iter().map(|(name, _)| name_as_typed(name)));
            refuse!("{names} put the rows in different orders, so rolling folds could go by either";
                "add order={}", name_as_typed(name));
        }
        Ok(Some(Times {
            name: name_as_typed(name),
            values: values.clone(),
        }))
    }
}
