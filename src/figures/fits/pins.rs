//! Where a model's rows stand against its surface.

use super::sheet::{Sheet, Sheets};
use super::strata::Subject;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Link, Units};

/// An observation, and the height of the surface under it.
pub struct Pin {
    pub x: f64,
    pub y: f64,
    pub height: f64,
    pub surface: f64,
}

/// How the observations stand to the surface.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heights {
    /// As they are, and the way to the surface is the residual.
    Observed,
    /// Other predictors are held, so each is the surface plus its residual.
    Adjusted,
    /// As they are, since through a link no residual can be added to the surface.
    Untied,
}

impl Heights {
    pub fn of(all: &Sheets) -> Self {
        let fit = &all.subject.fit;
        if all.holds_nothing() {
            Self::Observed
        } else if fit.family().link == Link::Identity && !fit.predicts_probability() {
            Self::Adjusted
        } else {
            Self::Untied
        }
    }
}

pub fn pins(all: &Sheets, sheet: &Sheet, heights: Heights, context: &Context) -> Result<Vec<Pin>> {
    let Subject { fit, units, .. } = all.subject;
    let observations = &sheet.observations;
    if observations.is_empty() {
        return Ok(Vec::new());
    }
    let places: (Vec<f64>, Vec<f64>) = observations.iter().map(|it| (it.x, it.y)).unzip();
    let (on_model, _) = all.heights(&sheet.stratum, places.into(), Units::Model, context)?;
    let in_units = |value: f64| fit.predictor.response.in_units([value], *units)[0];
    let residuals = match heights {
        Heights::Adjusted => fit.residuals(context)?,
        Heights::Observed | Heights::Untied => Vec::new(),
    };
    let pins = observations.iter().zip(on_model).map(|(it, surface)| Pin {
        x: it.x,
        y: it.y,
        height: match heights {
            Heights::Adjusted => in_units(surface + residuals[it.position]),
            Heights::Observed | Heights::Untied => it.response,
        },
        surface: in_units(surface),
    });
    Ok(pins.filter(|pin| pin.height.is_finite()).collect())
}
