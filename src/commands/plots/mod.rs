//! Figures: which one a call asks for, and the options that all of them take.

mod colours;
mod data;
mod data_options;
mod estimates;
mod finish;
mod kind;
mod limits;
mod logarithms;
mod models;
mod overlay;
mod panels;
mod style;
mod subject;
mod view;

use super::columns_asked::numeric_columns;
use super::declare::command;
use super::params::{DATA, PREDICTION_UNITS};
use super::roles::FREQ;
use crate::error::Result;
use crate::expr::signature::{Param, Takes, choice, many, named};
use crate::model::Value;
use crate::session::{Call, Command};
use finish::finish;
use kind::KIND;

const FILE: Param = named(
    "file",
    Takes::Path,
    "a .svg, .png or .pdf file to write, in place of drawing here",
);
const TITLE: Param = named("title", Takes::Value, "text above the figure");
const WIDTH: Param = named(
    "width",
    Takes::Value,
    "inches up to 50, pixels from 100, or with a unit: \"12cm\"",
);
const HEIGHT: Param = named(
    "height",
    Takes::Value,
    "as width; given one of them, the other keeps in proportion",
);
const FONT_SIZE: Param = named(
    "font_size",
    Takes::Value,
    "of the axes' names, in points; by default it suits the size",
);
const COLORS: Param = named(
    "colors",
    Takes::Value,
    "for the series in order, or a heat map's scale: [\"navy\", \"#d55e00\"]",
);
const LOG: Param = choice(
    "log",
    &["none", "x", "y", "xy"],
    "which axes are logarithmic",
);
const LEGEND: Param = named(
    "legend",
    Takes::Value,
    "none, top, bottom, left, right, or a corner such as topleft",
);

pub const COMMANDS: &[Command] = &[
    command(
        "plot",
        "Draws a formula's scatters, y against x, a column's distribution, a model, or estimates \
         with their intervals.",
        "load auto\nplot mpg ~ horsepower\nplot ols(mpg ~ poly(horsepower, 2)), kind=fit",
        &[
            many(
                "subject",
                Takes::Unevaluated,
                "a formula, columns, models or a result; by default the last model",
            ),
            KIND,
            named("by", Takes::Rows, "groups to tell apart by colour"),
            named(
                "facet",
                Takes::Rows,
                "groups that get a panel each, on the same axes",
            ),
            named(
                "x",
                Takes::Column,
                "the predictor or column on the x axis; for event, the time",
            ),
            named(
                "y",
                Takes::Column,
                "for surface, the second predictor; for a search or a table, a column of it",
            ),
            named(
                "bins",
                Takes::Value,
                "for a histogram: how many, or a list of their edges",
            ),
            FREQ,
            choice(
                "interval",
                &["auto", "confidence", "prediction", "both", "none"],
                "the band about a curve; auto is the confidence band, or the ε-tube",
            ),
            named(
                "level",
                Takes::Value,
                "the band's level; by default the model's",
            ),
            PREDICTION_UNITS,
            choice(
                "view",
                &["2d", "3d"],
                "for surface: contours on a heat map, or the surface with its residuals",
            ),
            named(
                "depth",
                Takes::Value,
                "for a tree: how many levels to draw; by default what fits",
            ),
            named(
                "test",
                Takes::Table,
                "held-out rows: for fit, to show too; for roc, in place of the model's own",
            ),
            named(
                "curve",
                Takes::Unevaluated,
                "a reference line, in x: 3 - 2 * x",
            ),
            named("overlay", Takes::Value, "one panel in place of several").or("false"),
            TITLE,
            named("xlabel", Takes::Value, "text under the x axis"),
            named("ylabel", Takes::Value, "text beside the y axis"),
            named("xlim", Takes::Value, "[low, high]"),
            named("ylim", Takes::Value, "[low, high]"),
            LOG,
            WIDTH,
            HEIGHT,
            FONT_SIZE,
            COLORS,
            LEGEND,
            FILE,
            DATA,
        ],
        plot,
    ),
    command(
        "pairs",
        "A matrix of scatters, with each column's histogram on the diagonal.",
        "load auto\npairs mpg, horsepower, weight",
        &[
            many(
                "column",
                Takes::Rows,
                "up to 8; by default all numeric columns",
            ),
            TITLE,
            LOG,
            WIDTH,
            HEIGHT,
            FONT_SIZE,
            COLORS,
            LEGEND,
            FILE,
            DATA,
        ],
        pairs,
    ),
    command(
        "panels",
        "Sets figures side by side, each with its own options.",
        "load auto\nf = plot(mpg ~ weight)\npanels f, plot(mpg), title=\"Fuel use\"",
        &[
            many(
                "figure",
                Takes::Value,
                "from 2 to 16 results of plot or pairs",
            ),
            named("columns", Takes::Value, "how many figures to a row"),
            TITLE,
            LOG,
            WIDTH,
            HEIGHT,
            FONT_SIZE,
            COLORS,
            LEGEND,
            FILE,
        ],
        panels,
    ),
];

fn plot(call: &mut Call) -> Result<Value> {
    let figure = subject::figure(call)?;
    finish(call, figure)
}

fn pairs(call: &mut Call) -> Result<Value> {
    let figure = data::scatter_matrix(&numeric_columns(call, 2)?)?;
    finish(call, figure)
}

fn panels(call: &mut Call) -> Result<Value> {
    let figure = panels::figure(call)?;
    finish(call, figure)
}
