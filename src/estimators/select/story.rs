//! A search as tables that a class can follow.

use super::arena::Arena;
use super::{Criterion, Method, Path, Step};
use crate::error::Result;
use crate::estimators::chosen::Trail;
use crate::model::Value;
use crate::report::figure::Scale;
use crate::report::{Cell, Grid, Report};
use crate::resample::Choice;
use crate::table::{Table, Vector};
use crate::words::counted;

pub struct Teller<'a> {
    pub arena: &'a Arena<'a>,
    pub path: &'a Path,
    pub choice: Choice,
}

impl Teller<'_> {
    fn label(&self, term: usize) -> String {
        let formula = &self.arena.training.recipe.formula;
        formula.term_label(&formula.terms[term])
    }

    fn terms(&self, step: &Step) -> String {
        step.subset
            .iter()
            .map(|&term| self.label(term))
            .collect::<Vec<_>>()
            .join(" + ")
    }

    fn moved(&self, step: &Step) -> Option<String> {
        step.term
            .map(|term| self.label(term))
            .or((step.action == "best").then(|| self.terms(step)))
    }

    fn is_validated(&self) -> bool {
        !self.arena.held_out.is_empty()
    }

    fn criterion(&self) -> &'static str {
        match self.arena.settings.method {
            Method::Correlation(_) => "correlation",
            _ if self.arena.settings.holdout.is_some() => "held-out MSE",
            _ => self.arena.settings.criterion.label(),
        }
    }

    fn score_cell(&self, step: &Step) -> Cell {
        match self.arena.settings.criterion {
            _ if matches!(self.arena.settings.method, Method::Correlation(_)) => {
                Cell::Fixed(step.score.mean, 3)
            }
            Criterion::P(_) => Cell::P(step.score.mean),
            Criterion::Aic | Criterion::Bic | Criterion::Cp => Cell::Fixed(step.score.mean, 1),
            _ => Cell::Number(step.score.mean),
        }
        .or_blank()
    }

    fn steps_grid(&self) -> Grid {
        let (is_best, has_spread) = (
            self.arena.settings.method == Method::Best,
            self.arena.held_out.len() > 1,
        );
        let has_rivals = !self.path.tried.is_empty() && !self.shows_all_tried();
        let change = |step: &Step| match step.term {
            Some(term) => format!(
                "{} {}",
                if step.action == "add" { '+' } else { '-' },
                self.label(term)
            ),
            None if step.subset.is_empty() => "(no terms)".into(),
            None if is_best => self.terms(step),
            None => "(all terms)".into(),
        };
        let line = |number: Cell, step: &Step, rival: Option<&Step>, remark: &str| {
            let mut cells = vec![number, Cell::Text(change(step)), self.score_cell(step)];
            cells.extend(has_spread.then_some(Cell::Number(step.score.se)));
            cells.push(Cell::Fixed(self.arena.baseline.r2(step.fit), 4));
            cells.extend(has_rivals.then(|| {
                Cell::Text(
                    rival
                        .and_then(|rival| self.moved(rival))
                        .unwrap_or_default(),
                )
            }));
            cells
                .into_iter()
                .chain([Cell::text(remark)])
                .collect::<Vec<Cell>>()
        };
        let rival = |index: usize, step: &Step| {
            self.path
                .tried
                .get(index.checked_sub(1)?)?
                .iter()
                .find(|other| other.term != step.term)
        };
        let remark = |index: usize| match self.is_validated() && self.arena.settings.size.is_none()
        {
            true => self.choice.remark(index),
            false => {
                if index == self.choice.chosen() {
                    "◂ chosen"
                } else {
                    ""
                }
            }
        };
        let number = |index: usize, step: &Step| {
            Cell::count(if is_best { step.subset.len() } else { index })
        };
        let mut rows: Vec<Vec<Cell>> = self
            .path
            .steps
            .iter()
            .enumerate()
            .map(|(index, step)| line(number(index, step), step, rival(index, step), remark(index)))
            .collect();
        let refused = self
            .path
            .tried
            .get(self.path.steps.len() - 1)
            .and_then(|tried| tried.first());
        rows.extend(refused.map(|step| line(Cell::Blank, step, None, "not taken")));
        let mut headers = vec![
            if is_best { "size" } else { "step" },
            if is_best { "terms" } else { "change" },
            self.criterion(),
        ];
        headers.extend(
            has_spread
                .then_some("se")
                .into_iter()
                .chain(["R²"])
                .chain(has_rivals.then_some("runner-up"))
                .chain([""]),
        );
        Grid::new(headers, rows)
    }

    fn shows_all_tried(&self) -> bool {
        (1..=6).contains(&self.path.tried.len()) && self.arena.term_count() <= 6
    }

    fn tried_grid(&self) -> Grid {
        let line = |term: usize| {
            let cell = |(index, tried): (usize, &Vec<Step>)| {
                let is_taken = self
                    .path
                    .steps
                    .get(index + 1)
                    .is_some_and(|step| step.term == Some(term));
                tried
                    .iter()
                    .find(|step| step.term == Some(term))
                    .map_or(Cell::Blank, |step| {
                        self.score_cell(step)
                            .marked(if is_taken { " ◂" } else { "" })
                    })
            };
            [Cell::Text(self.label(term))]
                .into_iter()
                .chain(self.path.tried.iter().enumerate().map(cell))
                .collect()
        };
        let headers = [format!("{} if moved", self.criterion())]
            .into_iter()
            .chain((1..=self.path.tried.len()).map(|step| format!("step {step}")));
        Grid::new(headers, (0..self.arena.term_count()).map(line))
    }

    pub fn report(&self) -> Report {
        let (settings, formula) = (self.arena.settings, &self.arena.training.recipe.formula);
        let method = match settings.method {
            Method::Forward => "Forward selection",
            Method::Backward => "Backward selection",
            Method::Both => "Stepwise selection",
            Method::Best => "Best subsets",
            Method::Correlation(_) => "Filter",
        };
        let scored_on = if self.is_validated() {
            format!("; scored on {}", self.arena.validation)
        } else {
            String::new()
        };
        let mut report = Report::titled(format!(
            "{method} by {}: {}",
            self.criterion(),
            formula.text
        ))
        .text(format!(
            "{}, {}{scored_on}.",
            counted(self.arena.term_count(), "candidate"),
            counted(self.arena.training.rows.len(), "row")
        ));
        if self.shows_all_tried() {
            report = report.grid(self.tried_grid());
        }
        let name = |index: usize| {
            if settings.method == Method::Best {
                format!("size {}", self.path.steps[index].subset.len())
            } else {
                format!("step {index}")
            }
        };
        let rule = match settings.size {
            Some(size) => Some(format!("Chose {}, as asked.", counted(size, "term"))),
            None if settings.holdout.is_some() => Some(
                "Chose the lowest error. The held-out rows have now helped to choose, so their error flatters this \
                 model."
                    .into(),
            ),
            None => self.is_validated().then(|| self.choice.sentence(name)),
        };
        let unscored = (self.arena.unscored > 0).then(|| {
            format!(
                "Left out of every score: {} that could not be predicted.",
                counted(self.arena.unscored, "held-out row")
            )
        });
        let scale = formula.response.as_ref().filter(|response| {
            self.is_validated() && crate::formula::Inverse::of(response).is_some()
        });
        let notes = [
            Some(self.path.ending.clone()),
            rule,
            unscored,
            scale.map(|response| format!("The errors are of {}.", response.label)),
        ];
        report
            .grid(self.steps_grid())
            .notes(notes.into_iter().flatten())
    }

    fn steps_table(&self, steps: &[(usize, &Step)]) -> Result<Table> {
        let numbers =
            |read: &dyn Fn(&Step) -> f64| Vector::numbers(steps.iter().map(|(_, step)| read(step)));
        Table::new([
            (
                "step",
                Vector::counts(steps.iter().map(|(number, _)| *number)),
            ),
            (
                "action",
                Vector::texts(steps.iter().map(|(_, step)| step.action)),
            ),
            (
                "term",
                Vector::optional_texts(steps.iter().map(|(_, step)| self.moved(step))),
            ),
            ("score", numbers(&|step| step.score.mean)),
            ("se", numbers(&|step| step.score.se)),
            ("r2", numbers(&|step| self.arena.baseline.r2(step.fit))),
        ])
    }

    pub fn fields(&self) -> Result<Vec<(&'static str, Value)>> {
        let taken: Vec<(usize, &Step)> = self.path.steps.iter().enumerate().collect();
        let tried: Vec<(usize, &Step)> = self
            .path
            .tried
            .iter()
            .zip(1..)
            .flat_map(|(steps, number)| steps.iter().map(move |step| (number, step)))
            .collect();
        let mut sized: Vec<&Step> = self
            .path
            .steps
            .iter()
            .filter(|step| !step.subset.is_empty())
            .collect();
        sized.sort_by(|a, b| {
            a.subset
                .len()
                .cmp(&b.subset.len())
                .then(a.fit.rss.total_cmp(&b.fit.rss))
        });
        sized.dedup_by_key(|step| step.subset.len());
        let by = |criterion| {
            Vector::numbers(
                sized
                    .iter()
                    .map(|step| self.arena.baseline.value(criterion, step.fit)),
            )
        };
        let sizes = Table::new([
            (
                "size",
                Vector::counts(sized.iter().map(|step| step.subset.len())),
            ),
            (
                "terms",
                Vector::texts(sized.iter().map(|step| self.terms(step))),
            ),
            (
                "rss",
                Vector::numbers(sized.iter().map(|step| step.fit.rss)),
            ),
            ("adj_r2", by(Criterion::AdjustedR2)),
            ("cp", by(Criterion::Cp)),
            ("bic", by(Criterion::Bic)),
        ])?;
        let candidates = self.steps_table(if tried.is_empty() {
            &taken[1..]
        } else {
            &tried
        })?;
        Ok(vec![
            ("steps", self.steps_table(&taken)?.into()),
            ("candidates", candidates.into()),
            ("sizes", sizes.into()),
        ])
    }

    pub fn trail(&self) -> Trail {
        let (steps, is_best) = (&self.path.steps, self.arena.settings.method == Method::Best);
        let name = |step: &Step| {
            step.term.map_or("start".into(), |term| {
                format!(
                    "{}{}",
                    if step.action == "add" { '+' } else { '-' },
                    self.label(term)
                )
            })
        };
        Trail {
            axis: if is_best { "number of terms" } else { "step" }.into(),
            scale: if is_best || steps.len() > 14 {
                Scale::Whole
            } else {
                Scale::Categories(steps.iter().map(name).collect())
            },
            positions: steps
                .iter()
                .enumerate()
                .map(|(index, step)| if is_best { step.subset.len() } else { index } as f64)
                .collect(),
            series: vec![String::new(); steps.len()],
            criterion: if self.is_validated() {
                "MSE"
            } else {
                self.criterion()
            }
            .into(),
            scores: steps.iter().map(|step| step.score).collect(),
            training: steps
                .iter()
                .filter(|_| self.is_validated() && self.arena.settings.ols.weights.is_none())
                .map(|step| step.fit.rss / self.arena.baseline.n)
                .collect(),
            choice: self.choice,
        }
    }
}
