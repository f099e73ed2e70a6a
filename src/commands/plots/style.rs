//! The options for how a figure looks: its size, font, colours and legend.

use super::colours::{colour, colours};
use crate::error::{Located, Result};
use crate::report::figure::{
    Figure, LegendPlace, Length, PIXELS_PER_INCH, POINTS_PER_INCH, Rgb, Style,
};
use crate::session::Call;
use crate::syntax::ExprKind;
use crate::table::Vector;
use crate::words::{counted, num, quoted};
use std::ops::RangeInclusive;

/// No page is larger and no useful image smaller, so a bare number is plainly one or the other.
const INCHES: RangeInclusive<f64> = 1.0..=50.0;
const PIXELS: RangeInclusive<f64> = 100.0..=8000.0;
/// Each unit, and how many of it make an inch.
const UNITS: [(&str, f64); 5] = [
    ("in", 1.0),
    ("cm", 2.54),
    ("mm", 25.4),
    ("pt", POINTS_PER_INCH),
    ("px", PIXELS_PER_INCH),
];
const LENGTHS: &str =
    "give inches from 1 to 50, pixels from 100 to 8000, or a unit in quotes: \"12cm\", \"90mm\"";
/// In points.
const FONT_SIZES: RangeInclusive<f64> = 4.0..=72.0;

pub fn read(call: &mut Call) -> Result<Style> {
    Ok(Style {
        width: call.optional("width", length)?,
        height: call.optional("height", length)?,
        font_size: call.optional("font_size", font_size)?,
        colours: read_colours(call)?,
        legend: read_legend(call)?,
    })
}

fn length(given: &Vector) -> Result<Length> {
    let (number, unit) = if given.is_text() {
        with_unit(&given.label_of_scalar()?)?
    } else {
        (given.as_number()?, None)
    };
    match unit {
        None | Some(("px", _)) if PIXELS.contains(&number) => Ok(Length::Pixels(number.round())),
        None if INCHES.contains(&number) => Ok(Length::Inches(number)),
        Some((unit, per_inch)) if unit != "px" && INCHES.contains(&(number / per_inch)) => {
            Ok(Length::Inches(number / per_inch))
        }
        None if (*INCHES.end()..*PIXELS.start()).contains(&number) => {
            refuse!("{} is too many inches and too few pixels", num(number); "{LENGTHS}")
        }
        _ => {
            let unit = unit.map_or("", |(unit, _)| unit);
            refuse!("a figure cannot measure {}{unit}", num(number); "{LENGTHS}")
        }
    }
}

fn with_unit(text: &str) -> Result<(f64, Option<(&'static str, f64)>)> {
    let lower = text.trim().to_lowercase();
    let unit = UNITS.into_iter().find(|(unit, _)| lower.ends_with(unit));
    let digits = &lower[..lower.len() - unit.map_or(0, |(unit, _)| unit.len())];
    match digits.trim().parse() {
        Ok(number) => Ok((number, unit)),
        Err(_) => refuse!("{} is not a length", quoted(text); "{LENGTHS}"),
    }
}

fn font_size(given: &Vector) -> Result<f64> {
    let size = given.as_number()?;
    if !FONT_SIZES.contains(&size) {
        refuse!("text cannot be {} points high", num(size);
            "give points from 4 to 72: about 11 is usual, and 18 suits a slide");
    }
    Ok(size)
}

/// As with other words, a colour's name needs no quotes, alone or in a list.
fn read_colours(call: &mut Call) -> Result<Vec<Rgb>> {
    let Some(given) = call.given("colors") else {
        return Ok(Vec::new());
    };
    let items = call.flattened(&[given]);
    if items.is_empty() {
        return Err(error!("colors= is empty"; "write [\"navy\", \"#d55e00\"]").at(&given.span));
    }
    let mut all = Vec::new();
    for item in items {
        match &item.kind {
            ExprKind::Name(word) if call.vector_variable(word).is_none() && !word.contains('.') => {
                all.push(colour(word).at(&item.span)?);
            }
            _ => all.extend(colours(&call.vector_from(item)?).at(&item.span)?),
        }
    }
    Ok(all)
}

fn read_legend(call: &mut Call) -> Result<Option<LegendPlace>> {
    let (Some(word), Some(given)) = (call.word("legend")?, call.given("legend")) else {
        return Ok(None);
    };
    // matplotlib's "upper left" and R's "topleft" are one place.
    let plain = word.to_lowercase().replace([' ', '_', '-'], "");
    let plain = plain.replace("upper", "top").replace("lower", "bottom");
    let corner = |is_top, is_left| LegendPlace::Corner { is_top, is_left };
    Ok(Some(match plain.as_str() {
        "true" | "auto" | "best" => return Ok(None),
        "false" | "none" => LegendPlace::Hidden,
        "top" => LegendPlace::Top,
        "bottom" => LegendPlace::Bottom,
        "left" => LegendPlace::Left,
        "right" => LegendPlace::Right,
        "topleft" => corner(true, true),
        "topright" => corner(true, false),
        "bottomleft" => corner(false, true),
        "bottomright" => corner(false, false),
        _ => {
            let error = error!("legend= cannot be {word}";
                "choose none, top, bottom, left, right, topleft, topright, bottomleft or \
                 bottomright");
            return Err(error.at(&given.span));
        }
    }))
}

/// Gives a figure the style, and gives a remark if the colours are too many or too few.
pub fn apply(call: &Call, style: Style, figure: &mut Figure) -> Result<Option<String>> {
    let mut taken = Taken::default();
    hand_down(&style, figure, &mut taken);
    if !taken.has_colours {
        call.forbid(&["colors"], "here, as nothing is left to colour")?;
    }
    // To have no legend where there is none is no mistake.
    if !taken.has_legend && style.legend != Some(LegendPlace::Hidden) {
        call.forbid(&["legend"], "here, as there is no legend that can move")?;
    }
    figure.style.width = style.width;
    figure.style.height = style.height;
    figure.style.font_size = style.font_size;
    Ok(colours_remark(style.colours.len(), taken.series))
}

/// What the figures that took a style's colours and legend made of them.
#[derive(Default)]
struct Taken {
    has_colours: bool,
    has_legend: bool,
    /// The most of any; `None` with a scale, which takes any number of colours.
    series: Option<usize>,
}

/// A part that has its own colours or legend keeps them.
fn hand_down(style: &Style, figure: &mut Figure, taken: &mut Taken) {
    for part in &mut figure.parts {
        hand_down(style, part, taken);
    }
    let series = figure.series().len();
    if figure.style.colours.is_empty() && (series > 0 || figure.has_colour_scale()) {
        figure.style.colours = style.colours.clone();
        taken.has_colours = true;
        taken.series = taken
            .series
            .max((!figure.has_colour_scale()).then_some(series));
    }
    if figure.style.legend.is_none() {
        figure.style.legend = style.legend;
        // A colour bar is always on the right.
        let has_bar = figure.panels.iter().any(|panel| panel.heat().is_some());
        taken.has_legend |= has_bar && matches!(style.legend, None | Some(LegendPlace::Right));
        taken.has_legend |= figure.layers().any(|layer| layer.name.is_some());
    }
}

fn colours_remark(given: usize, series: Option<usize>) -> Option<String> {
    let series = series.filter(|&series| given > 0 && series != given)?;
    let outcome = if given > series {
        "the last are not used"
    } else {
        "the usual colours fill in"
    };
    let given = counted(given, "colour");
    Some(format!(
        "colors= gives {given} and the figure takes {series}, so {outcome}"
    ))
}
