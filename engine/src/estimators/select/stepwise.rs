//! Forward, backward and both ways: one term at a time.

use super::criterion::Criterion;
use super::hierarchy::Marginality;
use super::path::{Action, Move, Path, Step};
use super::scorer::Scorer;
use super::settings::{Method, Select};
use super::term_test::{self, TermTest};
use crate::error::Result;
use crate::resample::Score;
use crate::words::counted;

/// The last 12 of a score's 52 bits, about 1e-12 of it, are rounding error, which must not decide
/// between terms that are equally good.
const ROUNDING_BITS: u64 = 0xFFF;
/// Going both ways, a search adds so many terms beyond the size that was asked for, since a step back
/// from there may find a better model of that size.
const STEPS_PAST_SIZE: usize = 10;

pub fn search(scorer: &mut Scorer, marginality: &Marginality) -> Result<Path> {
    let settings = scorer.settings;
    let mut steps = vec![start(scorer)?];
    let mut tried = Vec::new();
    let model = scorer.model;
    let progress = model.context.start("selecting", model.term_count());
    let turned_down = loop {
        if has_reached_size(settings, &steps) {
            break Vec::new();
        }
        let position = Position {
            scorer,
            marginality,
            steps: &steps,
        };
        let additions = position.additions()?;
        let removals = position.removals()?;
        let next = position
            .next_step(additions.first(), removals.first())
            .cloned();
        let candidates = additions.into_iter().chain(removals);
        let candidates: Vec<Step> = candidates.map(Step::without_subset).collect();
        let Some(next) = next else { break candidates };
        scorer.move_to(&next.subset);
        steps.push(next);
        tried.push(candidates);
        progress.step()?;
    };
    let stopping_note = if has_reached_size(settings, &steps) {
        format!(
            "Stopped at {}.",
            counted(steps[steps.len() - 1].size(), "term")
        )
    } else if turned_down.is_empty() || chooses_afterwards(settings) {
        exhausted_note(settings)
    } else {
        tried.push(turned_down);
        stopped_note(settings)
    };
    Ok(Path {
        steps,
        tried,
        stopping_note,
    })
}

fn start(scorer: &mut Scorer) -> Result<Step> {
    if scorer.settings.method != Method::Backward {
        return scorer.start_at(Vec::new());
    }
    let start = scorer.start_at(scorer.model.all_terms())?;
    if scorer.statistics.df_resid(start.fit) <= 0.0 {
        refuse!("backward selection starts with every term, which {} cannot support",
            counted(scorer.statistics.n as usize, "row");
            "use method=forward, or lasso");
    }
    Ok(start)
}

/// Whether the model is picked from the finished path, so that a step need not improve on the last.
fn chooses_afterwards(settings: &Select) -> bool {
    settings.criterion == Criterion::CrossValidation || settings.size.is_some()
}

fn has_reached_size(settings: &Select, steps: &[Step]) -> bool {
    let reached = steps[steps.len() - 1].size();
    settings.size.is_some_and(|size| match settings.method {
        Method::Both => reached == size.saturating_add(STEPS_PAST_SIZE),
        _ => reached == size,
    })
}

fn exhausted_note(settings: &Select) -> String {
    match settings.method {
        Method::Backward => "Continued until no term was left.".into(),
        _ => "Continued until no term could be added.".into(),
    }
}

fn stopped_note(settings: &Select) -> String {
    match settings.criterion {
        Criterion::P(alpha) if settings.method == Method::Backward => {
            format!("Stopped: every term has p < {alpha}.")
        }
        Criterion::P(alpha) => format!("Stopped: no further term has p < {alpha}."),
        criterion => format!("Stopped: no further step improves {}.", criterion.label()),
    }
}

/// A search that has taken some steps, and looks for the next.
struct Position<'a> {
    scorer: &'a Scorer<'a>,
    marginality: &'a Marginality,
    steps: &'a [Step],
}

/// A step with what it is sorted by. Lower is better.
struct RankedStep {
    objective: f64,
    tie_break: f64,
    step: Step,
}

impl RankedStep {
    fn new(step: Step, objective: f64, tie_break: f64) -> Self {
        Self {
            objective: without_rounding_error(objective),
            tie_break,
            step,
        }
    }

    /// A p-value belongs to a move and not to a subset, so such a step gets its score only here.
    /// The most significant term enters and the least significant leaves. F settles p-values too
    /// small to tell apart.
    fn by_test(mut step: Step, test: TermTest) -> Self {
        step.score = Score::exact(test.p);
        if let Action::Add(_) = step.action {
            Self::new(step, test.p, -test.f)
        } else {
            Self::new(step, -test.p, test.f)
        }
    }
}

impl Position<'_> {
    fn current(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    /// The best first. Of equally good terms, the earlier enters.
    fn additions(&self) -> Result<Vec<Step>> {
        if self.scorer.settings.method == Method::Backward {
            return Ok(Vec::new());
        }
        let mut additions = self.allowed_moves(Move::adding)?;
        // A term must add something, and leave a degree of freedom.
        additions.retain(|step| {
            step.fit.rank > self.current().fit.rank
                && self.scorer.statistics.df_resid(step.fit) > 0.0
        });
        self.best_first(additions)
    }

    /// The best first. Of equally good terms, the later leaves.
    fn removals(&self) -> Result<Vec<Step>> {
        if self.scorer.settings.method == Method::Forward {
            return Ok(Vec::new());
        }
        let mut removals = self.allowed_moves(Move::dropping)?;
        removals.retain(|step| !self.has_visited(step));
        removals.reverse();
        self.best_first(removals)
    }

    fn allowed_moves(&self, move_term: fn(usize, &[usize]) -> Option<Move>) -> Result<Vec<Step>> {
        let moves: Vec<Move> = (0..self.scorer.model.term_count())
            .filter_map(|term| move_term(term, &self.current().subset))
            .filter(|candidate| self.marginality.allows(&candidate.subset))
            .collect();
        self.scorer.score_moves(&moves)
    }

    fn has_visited(&self, step: &Step) -> bool {
        self.steps
            .iter()
            .any(|earlier| earlier.subset == step.subset)
    }

    /// Ties keep their order.
    fn best_first(&self, steps: Vec<Step>) -> Result<Vec<Step>> {
        let mut ranked = self.ranked(steps)?;
        ranked.sort_by(|a, b| {
            let by_objective = a.objective.total_cmp(&b.objective);
            by_objective.then(a.tie_break.total_cmp(&b.tie_break))
        });
        Ok(ranked.into_iter().map(|ranked| ranked.step).collect())
    }

    fn ranked(&self, steps: Vec<Step>) -> Result<Vec<RankedStep>> {
        let mut ranked = Vec::with_capacity(steps.len());
        if let Criterion::P(_) = self.scorer.settings.criterion {
            let tests = term_test::tests(self.scorer.model, self.current(), &steps)?;
            for (step, test) in steps.into_iter().zip(tests) {
                ranked.push(RankedStep::by_test(step, test));
            }
        } else {
            for step in steps {
                let objective = self.scorer.objective(&step);
                // Folds that are fitted exactly score every further term alike.
                let tie_break = match self.scorer.settings.is_validated() {
                    true => without_rounding_error(step.fit.misfit),
                    false => 0.0,
                };
                ranked.push(RankedStep::new(step, objective, tie_break));
            }
        }
        Ok(ranked)
    }

    /// Which of the best addition and the best removal to take, if either.
    fn next_step<'s>(
        &self,
        addition: Option<&'s Step>,
        removal: Option<&'s Step>,
    ) -> Option<&'s Step> {
        let settings = self.scorer.settings;
        let useful_addition = addition.filter(|step| self.improves(step));
        let useful_removal = removal.filter(|step| self.improves(step));
        if chooses_afterwards(settings) {
            if settings.method != Method::Both {
                return addition.or(removal);
            }
            // A step back must beat every model of its size so far, or this could go on for ever.
            let record_removal = useful_removal.filter(|step| self.is_best_of_its_size(step));
            return record_removal.or(addition);
        }
        if matches!(settings.criterion, Criterion::P(_)) {
            return useful_removal.or(useful_addition);
        }
        let objective = |step: &Step| self.scorer.objective(step);
        let useful = useful_removal.into_iter().chain(useful_addition);
        useful.min_by(|a, b| objective(a).total_cmp(&objective(b)))
    }

    fn improves(&self, step: &Step) -> bool {
        let current = self.current();
        let is_removal = matches!(step.action, Action::Drop(_));
        if let Criterion::P(alpha) = self.scorer.settings.criterion {
            let is_significant = step.score.mean < alpha;
            return if is_removal {
                !is_significant
            } else {
                is_significant
            };
        }
        let fits_as_well = step.fit.rank == current.fit.rank || step.fit.misfit == 0.0;
        (is_removal && fits_as_well) || self.scorer.objective(step) < self.scorer.objective(current)
    }

    fn is_best_of_its_size(&self, step: &Step) -> bool {
        self.steps
            .iter()
            .filter(|earlier| earlier.size() == step.size())
            .all(|earlier| step.fit.misfit < earlier.fit.misfit)
    }
}

/// For sorting: a missing value comes last.
fn without_rounding_error(value: f64) -> f64 {
    if value.is_nan() {
        return f64::INFINITY;
    }
    // Adding zero turns -0 into 0.
    f64::from_bits((value + 0.0).to_bits() & !ROUNDING_BITS)
}
