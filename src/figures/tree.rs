//! A tree as a diagram: all of it, or as much as fits.

use super::labels::title_of;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Below, Fit, OutlineNode, Value};
use crate::numeric::stats::argmin;
use crate::report::figure::{Axis, Figure, Ink, Mark, Panel, Point, Scale};
use crate::words::{counted, grouped, num, trimmed};

/// As many boxes as fit across a terminal.
const ENDS_ON_SCREEN: usize = 8;
/// As many as can be read across a slide.
const ENDS_IN_FILE: usize = 16;
/// However the depth is chosen, more could not be read.
const MOST_ENDS: usize = 64;
/// As many levels as fit down a terminal, and down a slide.
const DEPTH_ON_SCREEN: usize = 5;
const DEPTH_IN_FILE: usize = 8;
/// A longer question would run into its neighbours.
const QUESTION_WIDTH: usize = 18;
/// A shorter one fits over two ends, however close.
const SHORT_QUESTION: usize = 13;
const QUESTION_LINES: usize = 2;

/// How much of a tree to draw.
#[derive(Clone, Copy)]
pub enum Reach {
    Screen,
    File,
    /// So many levels of questions.
    Depth(usize),
}

struct Diagram<'a> {
    nodes: &'a [OutlineNode],
    /// For each node, whether its split is drawn.
    is_open: Vec<bool>,
    edges: Vec<(Point, Point)>,
    questions: Vec<(Point, String)>,
    /// Leaves and nodes that are cut off, at 0, 1, 2, … from the left.
    ends: Vec<(Point, String)>,
    cut_off: usize,
    /// Whether the ends stand as close as they can.
    is_narrow: bool,
}

impl Diagram<'_> {
    /// Lays out a node and all under it, and gives its place.
    fn add(&mut self, index: usize, depth: usize) -> Point {
        let node = &self.nodes[index];
        let y = -(depth as f64);
        let (Below::Split { question, children }, true) = (&node.below, self.is_open[index]) else {
            let place = (self.ends.len() as f64, y);
            let is_cut = !matches!(node.below, Below::Nothing);
            self.cut_off += usize::from(is_cut);
            self.ends.push((place, end_text(node, is_cut)));
            return place;
        };
        let [left, right] = children.map(|child| self.add(child, depth + 1));
        let above_left = (left.0, y);
        let above_right = (right.0, y);
        self.edges.extend([
            (above_left, left),
            (above_right, right),
            (above_left, above_right),
        ]);
        let place = (left.0.midpoint(right.0), y);
        let is_cramped = self.is_narrow && right.0 - left.0 <= 1.0;
        self.questions
            .push((place, question_text(question, is_cramped)));
        place
    }

    fn into_panel(self, title: String) -> Panel {
        let lowest = self.ends.iter().map(|((_, y), _)| *y).fold(0.0, f64::min);
        // The margins hold the outermost boxes, which do not stretch the axes themselves.
        let x = hidden_axis(-0.6, self.ends.len() as f64 - 0.4);
        let y = hidden_axis(lowest - 0.45, 0.2);
        Panel::new(x, y)
            .titled(title)
            .with(Mark::segments(self.edges).in_ink(Ink::Faint))
            .with(Mark::Boxes(self.questions).in_ink(Ink::Dark))
            .with(Mark::Boxes(self.ends).series(0))
    }
}

/// One whose branches are short is broken after its name, as it has little room on either side.
fn question_text(question: &str, is_cramped: bool) -> String {
    if is_cramped
        && (SHORT_QUESTION..=QUESTION_WIDTH).contains(&question.chars().count())
        && let Some((name, rule)) = question.split_once(' ')
    {
        return format!("{name}\n{rule}");
    }
    let lines = textwrap::wrap(question, QUESTION_WIDTH);
    let more = if lines.len() > QUESTION_LINES {
        "…"
    } else {
        ""
    };
    lines[..lines.len().min(QUESTION_LINES)].join("\n") + more
}

fn end_text(node: &OutlineNode, is_cut: bool) -> String {
    let more = if is_cut { " …" } else { "" };
    let count = if node.observations.fract() == 0.0 {
        grouped(node.observations as usize)
    } else {
        num(node.observations)
    };
    format!("{}{more}\nn={count}", trimmed(node.mean, 4))
}

/// The splits to draw, so that there are at most so many ends. Of those within reach, the one that
/// lowers the sum of squares most comes next.
fn opened(nodes: &[OutlineNode], most_ends: usize) -> Vec<bool> {
    let children = |index: usize| match nodes[index].below {
        Below::Split { children, .. } => Some(children),
        Below::Nothing | Below::More => None,
    };
    let gain = |index: usize| {
        let shift =
            |it: usize| nodes[it].observations * (nodes[it].mean - nodes[index].mean).powi(2);
        children(index).map_or(f64::NAN, |[left, right]| shift(left) + shift(right))
    };
    let mut is_open = vec![false; nodes.len()];
    let mut ends = vec![0];
    while ends.len() < most_ends
        && let Some(best) = argmin(ends.iter().map(|&end| -gain(end)))
    {
        let index = ends.remove(best);
        is_open[index] = true;
        ends.extend(children(index).into_iter().flatten());
    }
    is_open
}

/// `None` for a model that is not a tree.
pub fn diagram(fit: &Fit, reach: Reach, context: &Context) -> Result<Option<Figure>> {
    let (outlined_ends, drawn_ends, depth) = match reach {
        Reach::Screen => (usize::MAX, ENDS_ON_SCREEN, DEPTH_ON_SCREEN),
        Reach::File => (usize::MAX, ENDS_IN_FILE, DEPTH_IN_FILE),
        Reach::Depth(depth) => (MOST_ENDS, MOST_ENDS, depth),
    };
    let Some(outline) = fit.details.tree_outline(fit, outlined_ends, depth) else {
        return Ok(None);
    };
    let mut diagram = Diagram {
        nodes: &outline.nodes,
        is_open: opened(&outline.nodes, drawn_ends),
        edges: Vec::new(),
        questions: Vec::new(),
        ends: Vec::new(),
        cut_off: 0,
        is_narrow: matches!(reach, Reach::Screen) && outline.nodes.len() > ENDS_ON_SCREEN,
    };
    diagram.add(0, 0);
    if outline.depth < depth && diagram.cut_off > 0 && matches!(reach, Reach::Depth(_)) {
        refuse!("at depth={depth} the diagram would have more than {MOST_ENDS} ends";
            "depth={} is the most that fits; m.leaves counts the leaves", outline.depth);
    }
    let mut title = "Left where the rule holds".to_owned();
    if fit.predicts_probability() {
        title += &format!("; leaves show {}", fit.prediction_label());
    }
    let note = cut_note(fit, &diagram, context)?;
    let mut figure = Figure::new(title_of(fit), vec![diagram.into_panel(title)]);
    figure.notes.extend(note);
    Ok(Some(figure))
}

fn cut_note(fit: &Fit, diagram: &Diagram, context: &Context) -> Result<Option<String>> {
    let Some(Value::Vector(leaves)) = fit.fields(context).get("leaves")? else {
        return Ok(None);
    };
    let splits = counted(leaves.as_count(1)? - 1, "split");
    let shown = diagram.questions.len();
    let note = format!("Shows {shown} of {splits}; … marks a cut branch. depth= draws more.");
    Ok((diagram.cut_off > 0).then_some(note))
}

fn hidden_axis(low: f64, high: f64) -> Axis {
    Axis {
        limits: Some((low, high)),
        ..Axis::new("", Scale::Hidden)
    }
}
