//! A search as a report that a class can follow, and as a figure.

use super::criterion::Criterion;
use super::path::{Action, Step};
use super::selection::Selection;
use super::settings::{Method, Select};
use crate::formula::Inverse;
use crate::model::Trail;
use crate::report::figure::Scale;
use crate::report::{Cell, Grid, Report};
use crate::words::counted;

/// Up to this many steps and terms, a grid of every move that was tried fits on a screen.
const MOST_IN_TRIED_GRID: usize = 6;

/// A figure's axis has room to name this many steps.
const MOST_NAMED_STEPS: usize = 14;

pub fn report(selection: &Selection) -> Report {
    let mut report = Report::titled(title(selection)).text(subtitle(selection));
    if shows_all_tried(selection) {
        report = report.grid(tried_grid(selection));
    }
    report
        .grid(StepsGrid::new(selection).build())
        .notes(notes(selection))
}

fn title(selection: &Selection) -> String {
    let method = match selection.settings.method {
        Method::Forward => "Forward selection",
        Method::Backward => "Backward selection",
        Method::Both => "Stepwise selection",
        Method::Best => "Best subsets",
        Method::Correlation(_) => "Filter",
    };
    let formula = &selection.scorer.model.formula().text;
    format!("{method} by {}: {formula}", score_label(selection))
}

fn subtitle(selection: &Selection) -> String {
    let scorer = selection.scorer;
    let candidates = counted(scorer.model.term_count(), "candidate");
    let rows = counted(scorer.model.sample.row_count(), "row");
    if selection.settings.is_validated() {
        let validation = &scorer.validation.description;
        format!("{candidates}, {rows}; scored on {validation}.")
    } else {
        format!("{candidates}, {rows}.")
    }
}

fn notes(selection: &Selection) -> Vec<String> {
    let scorer = selection.scorer;
    let mut notes = vec![selection.path.stopping_note.clone()];
    if selection.settings.is_validated() && !selection.is_least_squares() {
        let of_counts = match scorer.model.spec.family().distribution.theta() {
            Some(_) => " It is Poisson's, which does not depend on each fit's θ.",
            None => "",
        };
        notes.push(format!(
            "The held-out deviance is a mean, and the other a sum.{of_counts}"
        ));
    }
    if let Some(note) = choice_note(selection) {
        notes.push(note);
    }
    let unscored = scorer.validation.unscored();
    if unscored > 0 {
        let rows = counted(unscored, "held-out row");
        notes.push(format!(
            "Left out of every score: {rows} that could not be predicted."
        ));
    }
    if let Some(response) = &scorer.model.formula().response
        && selection.settings.is_validated()
        && Inverse::of(response).is_some()
    {
        notes.push(format!("The errors are of {}.", response.label));
    }
    notes
}

fn choice_note(selection: &Selection) -> Option<String> {
    let settings = selection.settings;
    if let Some(size) = settings.size {
        return Some(format!("Chose {}, as asked.", counted(size, "term")));
    }
    if settings.holdout.is_some() {
        let note = "Chose the lowest error. The held-out rows have now helped to choose, so their \
            error is optimistic for this model.";
        return Some(note.into());
    }
    let name = |index| {
        format!(
            "{} {}",
            number_label(settings),
            step_number(selection, index)
        )
    };
    settings
        .is_validated()
        .then(|| selection.choice.sentence(name))
}

/// Best subsets go by their size, and other steps by their order.
fn step_number(selection: &Selection, index: usize) -> usize {
    match selection.settings.method {
        Method::Best => selection.path.steps[index].size(),
        _ => index,
    }
}

fn number_label(settings: &Select) -> &'static str {
    match settings.method {
        Method::Best => "size",
        _ => "step",
    }
}

fn score_label(selection: &Selection) -> &'static str {
    let settings = selection.settings;
    match (
        settings.method,
        settings.holdout.is_some(),
        selection.is_least_squares(),
    ) {
        (Method::Correlation(_), ..) => "correlation",
        _ if !settings.is_validated() => settings.criterion.label(),
        (_, true, true) => "held-out MSE",
        (_, true, false) => "held-out deviance",
        (_, false, true) => "CV MSE",
        (_, false, false) => "CV deviance",
    }
}

fn score_cell(settings: &Select, step: &Step) -> Cell {
    let score = step.score.mean;
    let cell = match (settings.method, settings.criterion) {
        (Method::Correlation(_), _) => Cell::Fixed(score, 3),
        (_, Criterion::P(_)) => Cell::P(score),
        (_, Criterion::Aic | Criterion::Bic | Criterion::Cp) => Cell::Fixed(score, 1),
        (_, Criterion::CrossValidation | Criterion::AdjustedR2) => Cell::Number(score),
    };
    cell.or_blank()
}

fn shows_all_tried(selection: &Selection) -> bool {
    (1..=MOST_IN_TRIED_GRID).contains(&selection.path.tried.len())
        && selection.scorer.model.term_count() <= MOST_IN_TRIED_GRID
}

/// A row for each term and a column for each step, with the score had that term moved.
fn tried_grid(selection: &Selection) -> Grid {
    let step_count = selection.path.tried.len();
    let mut headers = vec![format!("{} by step", score_label(selection))];
    headers.extend((1..=step_count).map(|number| format!("step {number}")));
    let mut rows = Vec::new();
    for term in 0..selection.scorer.model.term_count() {
        let mut cells = vec![Cell::Text(selection.term_label(term))];
        cells.extend((0..step_count).map(|from| tried_cell(selection, term, from)));
        rows.push(cells);
    }
    Grid::new(headers, rows)
}

fn tried_cell(selection: &Selection, term: usize, from: usize) -> Cell {
    let path = &selection.path;
    let moves_term = |step: &&Step| step.action.term() == Some(term);
    let Some(candidate) = path.tried[from].iter().find(moves_term) else {
        return Cell::Blank;
    };
    let is_taken = path.steps.get(from + 1).filter(moves_term).is_some();
    score_cell(selection.settings, candidate).marked(if is_taken { " ◂" } else { "" })
}

/// A row for each step, and one for the first move that was turned down.
struct StepsGrid<'a> {
    selection: &'a Selection<'a>,
    shows_se: bool,
    shows_runner_up: bool,
}

impl<'a> StepsGrid<'a> {
    fn new(selection: &'a Selection) -> Self {
        Self {
            selection,
            shows_se: selection.scorer.validation.splits.len() > 1,
            shows_runner_up: !selection.path.tried.is_empty() && !shows_all_tried(selection),
        }
    }

    fn build(&self) -> Grid {
        let path = &self.selection.path;
        let mut rows = Vec::new();
        for (index, step) in path.steps.iter().enumerate() {
            let number = Cell::count(step_number(self.selection, index));
            rows.push(self.row(number, step, self.runner_up(index), self.remark(index)));
        }
        let turned_down = path.tried.get(path.steps.len() - 1);
        if let Some(step) = turned_down.and_then(|steps| steps.first()) {
            rows.push(self.row(Cell::Blank, step, None, "not taken"));
        }
        Grid::new(self.headers(), rows)
    }

    fn headers(&self) -> Vec<&'static str> {
        let settings = self.selection.settings;
        let change = match settings.method {
            Method::Best => "terms",
            _ => "change",
        };
        let mut headers = vec![number_label(settings), change, score_label(self.selection)];
        if self.shows_se {
            headers.push("se");
        }
        headers.push(if self.selection.is_least_squares() {
            "R²"
        } else {
            "deviance"
        });
        if self.shows_runner_up {
            headers.push("runner-up");
        }
        headers.push("");
        headers
    }

    fn row(&self, number: Cell, step: &Step, runner_up: Option<&Step>, remark: &str) -> Vec<Cell> {
        let selection = self.selection;
        let mut cells = vec![
            number,
            Cell::Text(self.change(step)),
            score_cell(selection.settings, step),
        ];
        if self.shows_se {
            cells.push(Cell::Number(step.score.se));
        }
        let goodness = selection.goodness(step);
        cells.push(match selection.is_least_squares() {
            true => Cell::Fixed(goodness, 4),
            false => Cell::Number(goodness),
        });
        if self.shows_runner_up {
            let label = runner_up.and_then(|step| selection.moved_label(step));
            cells.push(Cell::Text(label.unwrap_or_default()));
        }
        cells.push(Cell::text(remark));
        cells
    }

    fn change(&self, step: &Step) -> String {
        match step.action {
            Action::Start if step.subset.is_empty() => "(no terms)".into(),
            Action::Start => "(all terms)".into(),
            Action::Add(term) => format!("+ {}", self.selection.term_label(term)),
            Action::Drop(term) => format!("- {}", self.selection.term_label(term)),
            Action::Best => self.selection.subset_label(step),
        }
    }

    fn runner_up(&self, index: usize) -> Option<&Step> {
        let path = &self.selection.path;
        let candidates = path.tried.get(index.checked_sub(1)?)?;
        let taken = path.steps[index].action;
        candidates.iter().find(|step| step.action != taken)
    }

    fn remark(&self, index: usize) -> &'static str {
        let Selection {
            settings, choice, ..
        } = self.selection;
        if settings.is_validated() && settings.size.is_none() {
            choice.remark(index)
        } else if index == choice.chosen() {
            "◂ chosen"
        } else {
            ""
        }
    }
}

pub fn trail(selection: &Selection) -> Trail {
    let settings = selection.settings;
    let steps = &selection.path.steps;
    let is_by_size = settings.method == Method::Best;
    let axis = if is_by_size {
        "number of terms"
    } else {
        "step"
    };
    let scale = if is_by_size || steps.len() > MOST_NAMED_STEPS {
        Scale::Whole
    } else {
        let labels = steps.iter().map(|step| tick_label(selection, step));
        Scale::Categories(labels.collect())
    };
    let criterion = match (settings.is_validated(), selection.is_least_squares()) {
        (true, true) => "MSE",
        (true, false) => "mean deviance",
        (false, _) => score_label(selection),
    };
    Trail {
        axis: axis.into(),
        scale,
        positions: (0..steps.len())
            .map(|index| step_number(selection, index) as f64)
            .collect(),
        series: vec![String::new(); steps.len()],
        criterion: criterion.into(),
        scores: steps.iter().map(|step| step.score).collect(),
        training: training_errors(selection),
        choice: selection.choice,
    }
}

fn tick_label(selection: &Selection, step: &Step) -> String {
    match step.action {
        Action::Add(term) => format!("+{}", selection.term_label(term)),
        Action::Drop(term) => format!("-{}", selection.term_label(term)),
        Action::Start | Action::Best => step.action.name().into(),
    }
}

/// Empty unless it is on the scale of the scores. Held-out errors are not weighted, and have no θ.
fn training_errors(selection: &Selection) -> Vec<f64> {
    let scorer = selection.scorer;
    let is_alike = scorer.model.sample.precisions.is_none()
        && scorer.model.spec.family().distribution.theta().is_none();
    if !selection.settings.is_validated() || !is_alike {
        return Vec::new();
    }
    let steps = selection.path.steps.iter();
    steps
        .map(|step| step.fit.misfit / scorer.statistics.n)
        .collect()
}
