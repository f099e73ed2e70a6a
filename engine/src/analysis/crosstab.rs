//! The counts of each pair of levels, and Pearson's test of independence.

use crate::context::{Context, MAX_COLUMNS, require_length};
use crate::error::Result;
use crate::model::Value;
use crate::numeric::Matrix;
use crate::numeric::columns::Picks;
use crate::numeric::distributions::chi_square_tail;
use crate::report::{Cell, Grid, Report};
use crate::table::groups::Groups;
use crate::table::{Table, Vector};
use crate::words::{counted, grouped, num, p_clause};

/// Below this expected count, the χ² distribution is commonly held to be a poor guide.
const SMALL_EXPECTED: f64 = 5.0;
/// With more levels down or across, the result is shown as data, which a screen may cut.
const TALLEST_GRID: usize = 60;
const WIDEST_GRID: usize = 24;
const PERCENT_DECIMALS: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shares {
    OfRow,
    OfColumn,
}

/// One of the two variables.
struct Margin {
    name: String,
    /// Those that occur, in order.
    levels: Vector,
    totals: Vec<f64>,
}

impl Margin {
    fn new(name: String, values: &Vector, groups: &Groups) -> Self {
        Self {
            name,
            levels: groups.key(values),
            totals: groups.iter().map(|rows| rows.len() as f64).collect(),
        }
    }

    fn len(&self) -> usize {
        self.totals.len()
    }

    fn label(&self, level: usize) -> String {
        self.levels.label(level).unwrap_or_default()
    }
}

pub struct Crosstab {
    down: Margin,
    across: Margin,
    counts: Matrix,
    /// The rows that have both values.
    n: usize,
    left_out: usize,
    chi2: f64,
    df: usize,
    small_cells: usize,
    least_expected: f64,
}

impl Crosstab {
    /// Each variable comes with its name.
    pub fn new(
        down: (String, Vector),
        across: (String, Vector),
        context: &Context,
    ) -> Result<Self> {
        let (down_name, down) = down;
        let (across_name, across) = across;
        let height = down.len();
        let has_both = |row: usize| !down.values()[row].is_nan() && !across.values()[row].is_nan();
        let complete: Vec<u32> = (0..height as u32)
            .filter(|&row| has_both(row as usize))
            .collect();
        let n = complete.len();
        if n == 0 {
            refuse!("no row has both {down_name} and {across_name}";
                "`describe` shows what is missing");
        }
        let down = down.pick(&Picks::List(&complete));
        let across = across.pick(&Picks::List(&complete));
        let rows = Groups::new(std::slice::from_ref(&down), n)?;
        let columns = Groups::new(std::slice::from_ref(&across), n)?;
        if columns.count() > MAX_COLUMNS {
            refuse!("{across_name} would give {}, and the limit is {}",
                counted(columns.count(), "column"), grouped(MAX_COLUMNS);
                "put its values into bands with cut()");
        }
        // The matrix, and the tables of counts and of shares.
        let cells = rows.count() as f64 * columns.count() as f64;
        require_length(cells, 3, "this cross-table")?;
        let mut counts = Matrix::zeros(rows.count(), columns.count());
        for (&row, &column) in rows.of_row.iter().zip(&columns.of_row) {
            counts[(row as usize, column as usize)] += 1.0;
        }
        let mut crosstab = Self {
            down: Margin::new(down_name, &down, &rows),
            across: Margin::new(across_name, &across, &columns),
            counts,
            n,
            left_out: height - n,
            chi2: 0.0,
            df: (rows.count() - 1) * (columns.count() - 1),
            small_cells: 0,
            least_expected: f64::INFINITY,
        };
        crosstab.compare_with_expected(context)?;
        Ok(crosstab)
    }

    fn compare_with_expected(&mut self, context: &Context) -> Result<()> {
        if self.df == 0 {
            self.chi2 = f64::NAN;
            return Ok(());
        }
        for (column, column_total) in self.across.totals.iter().enumerate() {
            context.checkpoint()?;
            for (row, row_total) in self.down.totals.iter().enumerate() {
                let expected = row_total * column_total / self.n as f64;
                self.chi2 += (self.counts[(row, column)] - expected).powi(2) / expected;
                self.small_cells += usize::from(expected < SMALL_EXPECTED);
                self.least_expected = self.least_expected.min(expected);
            }
        }
        Ok(())
    }

    fn p(&self) -> f64 {
        if self.df == 0 {
            return f64::NAN;
        }
        chi_square_tail(self.chi2, self.df as f64)
    }

    fn share(&self, row: usize, column: usize, shares: Shares) -> f64 {
        let total = match shares {
            Shares::OfRow => self.down.totals[row],
            Shares::OfColumn => self.across.totals[column],
        };
        self.counts[(row, column)] / total
    }

    /// The levels that go down, then a column for each that goes across.
    fn table(&self, shares: Option<Shares>) -> Result<Table> {
        let mut columns = vec![(self.down.name.clone(), self.down.levels.clone())];
        for column in 0..self.across.len() {
            let rows = 0..self.down.len();
            let values = match shares {
                Some(shares) => Vector::numbers(rows.map(|row| self.share(row, column, shares))),
                None => Vector::counts(rows.map(|row| self.counts[(row, column)] as usize)),
            };
            columns.push((self.across.label(column), values));
        }
        Table::with_unique_names(columns)
    }

    pub fn into_value(self, shares: Option<Shares>) -> Result<Value> {
        let mut shown = self.table(None)?;
        let mut fields = vec![("counts", Value::from(shown.clone()))];
        if shares.is_some() {
            shown = self.table(shares)?;
            fields.push(("shares", shown.clone().into()));
        }
        fields.extend([
            ("n", (self.n as f64).into()),
            ("chi2", self.chi2.into()),
            ("df", (self.df as f64).into()),
            ("p", self.p().into()),
        ]);
        let heading = Report::titled(self.title(shares));
        let report = if self.down.len() <= TALLEST_GRID && self.across.len() <= WIDEST_GRID {
            heading.grid(self.grid(shares))
        } else {
            heading.data(&shown)
        };
        let report = report.text(self.verdict()).notes(self.notes());
        Ok(Value::record(fields).shown_as(report))
    }

    fn title(&self, shares: Option<Shares>) -> String {
        let what = match shares {
            None => "Counts",
            Some(Shares::OfRow) => "Row proportions",
            Some(Shares::OfColumn) => "Column proportions",
        };
        format!("{what}: {} by {}", self.down.name, self.across.name)
    }

    /// With both margins. The one that the shares are taken of stays a count, and is called n.
    fn grid(&self, shares: Option<Shares>) -> Grid {
        let margin_label = |base| if shares == Some(base) { "n" } else { "all" };
        let margin_cell = |total: f64, base| match shares {
            Some(shares) if shares != base => percent_cell(total / self.n as f64),
            _ => Cell::Datum(total),
        };
        let mut headers = vec![self.down.name.clone()];
        headers.extend((0..self.across.len()).map(|column| self.across.label(column)));
        headers.push(margin_label(Shares::OfRow).to_owned());

        let mut lines = Vec::new();
        for (row, &total) in self.down.totals.iter().enumerate() {
            let mut line = vec![Cell::text(self.down.label(row))];
            line.extend((0..self.across.len()).map(|column| match shares {
                Some(shares) => percent_cell(self.share(row, column, shares)),
                None => Cell::Datum(self.counts[(row, column)]),
            }));
            line.push(margin_cell(total, Shares::OfRow));
            lines.push(line);
        }
        let mut last = vec![Cell::text(margin_label(Shares::OfColumn))];
        let totals = self.across.totals.iter();
        last.extend(totals.map(|&total| margin_cell(total, Shares::OfColumn)));
        last.push(Cell::count(self.n));
        lines.push(last);
        Grid {
            rule_above: Some(self.down.len()),
            ..Grid::new(headers, lines)
        }
    }

    fn verdict(&self) -> String {
        let margins = [&self.down, &self.across];
        if let Some(constant) = margins.into_iter().find(|margin| margin.len() == 1) {
            return format!("There is no test, since {} has one level.", constant.name);
        }
        format!(
            "Pearson's chi-square test of independence: χ² = {} on {} df, {}.",
            num(self.chi2),
            grouped(self.df),
            p_clause(self.p())
        )
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.small_cells > 0 {
            notes.push(format!(
                "The expected count is below {SMALL_EXPECTED} in {} of {} (the smallest is {}), so \
                 the p-value is only approximate. Merging rare levels helps.",
                grouped(self.small_cells),
                counted(self.counts.len(), "cell"),
                num(self.least_expected)
            ));
        }
        if self.left_out > 0 {
            notes.push(format!(
                "Left out: {} where {} or {} is missing.",
                counted(self.left_out, "row"),
                self.down.name,
                self.across.name
            ));
        }
        notes
    }
}

fn percent_cell(share: f64) -> Cell {
    Cell::Fixed(100.0 * share, PERCENT_DECIMALS).marked("%")
}
