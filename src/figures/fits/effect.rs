//! A predictor's fitted or partial curve: the adjusted means along it.

use super::axes::{extrapolation_note, impossible_note, inverse_note, observed, training_values};
use super::curve::{Bands, IntervalKind};
use super::strata::Subject;
use super::sweep::{Sweep, cells, names};
use crate::analysis::marginal::{self, Profile};
use crate::analysis::predicted_label;
use crate::analysis::typical::Typical;
use crate::context::Context;
use crate::error::Result;
use crate::figures::groups::{MOST_GROUPS, facetted, require_few_values};
use crate::figures::labels::{
    MOST_CATEGORIES, MOST_PANELS, TOO_NARROW, confidence_band, require_few_panels, title_of,
    weights_note,
};
use crate::figures::shapes::scatter;
use crate::figures::tracks::{self, Estimate, Track};
use crate::figures::view::AxisView;
use crate::formula::Variable;
use crate::model::Units;
use crate::report::figure::{Figure, Ink, Layer, Mark, Panel};
use crate::words::{counted, percent};

/// Each point of a curve is a pass over the rows, so a large sample gets fewer: about this many
/// predictions in all,
const PREDICTIONS_AIMED_AT: usize = 2_000_000;
/// but enough points to show a bend, and no more than look smooth.
const GRID_POINTS: [usize; 2] = [21, 101];

pub struct EffectOptions {
    /// By default each predictor in turn.
    pub predictors: Vec<String>,
    pub bands: Bands,
    pub view: AxisView,
}

/// One model, with what `by=` and `facet=` set.
struct Effects<'a> {
    subject: &'a Subject,
    typical: &'a Typical,
    by: Option<Sweep<'a>>,
    facet: Option<Sweep<'a>>,
    options: &'a EffectOptions,
    context: &'a Context,
}

/// The first model decides the predictors. Each later one adds a track to the panels.
pub fn effects(subjects: &[Subject], options: &EffectOptions, context: &Context) -> Result<Figure> {
    let typicals = subjects
        .iter()
        .map(|it| Typical::for_made_up_rows(&it.fit, context));
    let typicals = typicals.collect::<Result<Vec<_>>>()?;
    let models = subjects.iter().zip(&typicals);
    let models = models.map(|(subject, typical)| Effects::new(subject, typical, options, context));
    let models = models.collect::<Result<Vec<_>>>()?;
    let first = &models[0];
    let names = first.predictors()?;
    require_few_panels(names.len() * first.facet.as_ref().map_or(1, |it| it.values.len()))?;
    let mut notes = Vec::new();
    let sets = names.iter().map(|name| panels(&models, name, &mut notes));
    let sets = sets.collect::<Result<Vec<_>>>()?;
    let title = match subjects {
        [only] => title_of(&only.fit),
        _ => format!("Predicted {}", first.response_label()),
    };
    let mut figure = facetted(title, sets).sharing_y();
    figure.notes = notes;
    Ok(figure)
}

/// One predictor's, with one for each facet.
fn panels(models: &[Effects], name: &str, notes: &mut Vec<String>) -> Result<Vec<Panel>> {
    let first = &models[0];
    let along = first.along(name)?;
    let mut facets: Vec<(String, Vec<Track>)> = Vec::new();
    for model in models {
        let own = model
            .along(name)
            .and_then(|own| model.tracks(&own, first, &along, notes));
        let own = own.map_err(|error| match models {
            [_] => error,
            _ => error.within(&model.subject.name),
        });
        for (index, (title, mut tracks)) in own?.into_iter().enumerate() {
            if models.len() > 1 {
                tracks[0].name.clone_from(&model.subject.name);
            }
            match facets.get_mut(index) {
                Some((_, all)) => all.extend(tracks),
                None => facets.push((title, tracks)),
            }
        }
    }
    let level = first.level();
    let data = first.data(&along, notes)?;
    let mut panels = Vec::new();
    for (title, tracks) in facets {
        let has_interval = |it: &Track| it.estimates.iter().any(Estimate::has_interval);
        let layers = if along.is_categorical {
            let note = format!("Lines are {} confidence intervals.", percent(level));
            notes.extend(tracks.iter().any(has_interval).then_some(note));
            tracks::dots(&tracks, 1.0)
        } else {
            tracks::curves(&tracks, &confidence_band(level))
        };
        let panel = Panel::new(
            along.axis(first.options.view),
            format!("predicted {}", first.response_label()),
        );
        panels.push(panel.titled(title).with_all(data.clone()).with_all(layers));
    }
    Ok(panels)
}

impl<'a> Effects<'a> {
    fn new(
        subject: &'a Subject,
        typical: &'a Typical,
        options: &'a EffectOptions,
        context: &'a Context,
    ) -> Result<Self> {
        let sweep = |key: &Option<Variable>, most| {
            let key = key.as_ref();
            key.map(|key| Sweep::of_key(&subject.fit, typical, key, most))
                .transpose()
        };
        Ok(Self {
            by: sweep(&subject.by, MOST_GROUPS)?,
            facet: sweep(&subject.facet, MOST_PANELS)?,
            subject,
            typical,
            options,
            context,
        })
    }

    fn keys(&self) -> impl Iterator<Item = &Sweep<'a>> {
        self.by.iter().chain(&self.facet)
    }

    fn level(&self) -> f64 {
        (self.options.bands.level).unwrap_or(self.subject.fit.spec.level)
    }

    fn response_label(&self) -> String {
        predicted_label(&self.subject.fit, self.subject.units)
    }

    /// Those that were asked for, or else all that are in a term and not set otherwise.
    fn predictors(&self) -> Result<Vec<&str>> {
        let mut names: Vec<&str> = self.options.predictors.iter().map(|it| &it[..]).collect();
        if names.is_empty() {
            let variables = &self.subject.fit.formula().variables;
            let is_in_term =
                |name: &&str| variables.iter().any(|it| it.column_names().contains(name));
            names.extend(
                self.typical
                    .predictors
                    .iter()
                    .map(|it| &it.name[..])
                    .filter(is_in_term),
            );
            names.retain(|name| self.keys().all(|key| key.input.name != *name));
        }
        if names.is_empty() {
            refuse!("the model has no predictor left for the x axis";
                "leave out by= or facet=, or add a term");
        }
        Ok(names)
    }

    fn along(&self, name: &str) -> Result<Sweep<'a>> {
        let fit = &self.subject.fit;
        let input = &self.typical.predictors[self.typical.position(name)?];
        let view = self.options.view;
        let [fewest, most] = GRID_POINTS;
        let count = (PREDICTIONS_AIMED_AT / fit.statistics.rows.max(1)).clamp(fewest, most);
        let sweep = Sweep::new(fit, input, || {
            view.grid(view.span(input.values.values()), count)
        });
        if sweep.is_categorical {
            require_few_values(&input.name, sweep.values.len(), MOST_CATEGORIES)?;
        }
        Ok(sweep)
    }

    /// Each facet's title and tracks, to go on the axes that `first` has along its own sweep.
    fn tracks(
        &self,
        along: &Sweep,
        first: &Self,
        firsts: &Sweep,
        notes: &mut Vec<String>,
    ) -> Result<Vec<(String, Vec<Track>)>> {
        let titles = names(self.facet.as_ref());
        let has_same_places = along.is_categorical == firsts.is_categorical
            && (!along.is_categorical || along.levels() == firsts.levels());
        if !has_same_places
            || titles != names(first.facet.as_ref())
            || self.response_label() != first.response_label()
            || self.level() != first.level()
        {
            refuse!("its response, levels or confidence level are not those of {}", first.subject.name;
                "plot the models one by one, and set the figures side by side with panels");
        }
        let profile = self.profile(along)?;
        notes.extend(self.notes(along, &profile));
        let is_bare = self.options.bands.kind == IntervalKind::None;
        let mut means = profile.means.iter();
        let mut track = |name: String| {
            let places = along.values.iter().enumerate().zip(&mut means);
            let estimates = places.map(|((index, &value), &[mean, lower, upper])| Estimate {
                place: if along.is_categorical {
                    index as f64
                } else {
                    value
                },
                value: mean,
                lower: if is_bare { f64::NAN } else { lower },
                upper,
            });
            let estimates = estimates.collect();
            Track { name, estimates }
        };
        let facet = |title| {
            (
                title,
                names(self.by.as_ref())
                    .into_iter()
                    .map(&mut track)
                    .collect(),
            )
        };
        Ok(titles.into_iter().map(facet).collect())
    }

    fn profile(&self, along: &Sweep) -> Result<Profile> {
        let sweeps: Vec<&Sweep> = [along].into_iter().chain(self.keys()).collect();
        for (index, sweep) in sweeps.iter().enumerate() {
            if sweeps[..index]
                .iter()
                .any(|it| it.input.name == sweep.input.name)
            {
                refuse!("{} is named twice among x=, by= and facet=", sweep.input.name;
                    "leave it out of one");
            }
        }
        let Subject { fit, units, .. } = self.subject;
        marginal::profile(fit, cells(&sweeps)?, self.level(), *units, self.context)
    }

    fn notes(&self, along: &Sweep, profile: &Profile) -> Vec<String> {
        let Subject { fit, units, .. } = self.subject;
        let mut notes = Vec::new();
        if profile.is_balanced {
            notes.push(
                "A model file holds no rows, so other numbers are at their means, and \
                        other levels count equally."
                    .into(),
            );
        } else if !profile.is_fixed {
            let observations = counted(fit.statistics.n.round() as usize, "observation");
            notes.push(format!(
                "Averaged over the other predictors, in {observations}."
            ));
        }
        let limits = self.options.view.limits.filter(|_| !along.is_categorical);
        notes.extend(limits.and_then(|limits| extrapolation_note(along.input, limits)));
        notes.extend(inverse_note(fit, *units));
        notes.extend(
            profile
                .gap
                .map(|reason| format!("There are gaps: {reason}.")),
        );
        if self.options.bands.kind != IntervalKind::None && *units != Units::Link {
            notes.extend(impossible_note(fit, &profile.means).map(str::to_owned));
        }
        notes.extend(fit.selection_caveat().map(|_| TOO_NARROW.to_owned()));
        notes
    }

    /// The observations, where they depend on nothing else; otherwise a rug of where they lie.
    fn data(&self, along: &Sweep, notes: &mut Vec<String>) -> Result<Option<Layer>> {
        let Subject { fit, units, .. } = self.subject;
        let Some(sample) = fit.sample().ok().filter(|_| !along.is_categorical) else {
            return Ok(None);
        };
        let x = training_values(fit, self.typical.position(&along.input.name)?)?;
        let is_alone = self.typical.predictors.len() == 1 && fit.predictor.group_effects.is_empty();
        let mark = match observed(fit, &sample.rows, *units)?.filter(|_| is_alone) {
            Some(y) => {
                notes.extend(weights_note(fit));
                let all: Vec<u32> = (0..y.len() as u32).collect();
                scatter(x.values(), y.values(), sample.weights(), &all)
            }
            None => Mark::Rug(x.distinct()),
        };
        Ok(Some(mark.in_ink(Ink::Faint)))
    }
}
