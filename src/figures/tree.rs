//! A tree's upper levels as a diagram.

use super::title_of;
use crate::estimators::tree::TreeFit;
use crate::report::figure::{Axis, Figure, Ink, Mark, Panel, Point, Scale};
use crate::words::{grouped, trimmed};

#[derive(Default)]
struct Diagram {
    edges: Vec<(Point, Point)>,
    questions: Vec<(Point, String)>,
    ends: Vec<(Point, String)>,
}

impl Diagram {
    /// Lays out a node and all under it, and gives its place.
    fn add(&mut self, fit: &TreeFit, index: usize, depth: usize, deepest: usize) -> Point {
        let (node, y) = (&fit.tree.nodes[index], -(depth as f64));
        let Some(fork) = node.fork.as_ref().filter(|_| depth < deepest) else {
            let place = (self.ends.len() as f64, y);
            self.ends.push((
                place,
                format!(
                    "{}{}\nn={}",
                    trimmed(node.mean, 4),
                    if node.fork.is_some() { " …" } else { "" },
                    grouped(node.rows)
                ),
            ));
            return place;
        };
        let [left, right] =
            [0, 1].map(|side| self.add(fit, fork.first_child + side, depth + 1, deepest));
        let place = (left.0.midpoint(right.0), y);
        self.edges.extend([
            ((left.0, y), left),
            ((right.0, y), right),
            ((left.0, y), (right.0, y)),
        ]);
        let [question, _] = fit.conditions(fork);
        self.questions.push((
            place,
            textwrap::wrap(&question, 18)
                .into_iter()
                .take(2)
                .collect::<Vec<_>>()
                .join("\n"),
        ));
        place
    }
}

pub fn diagram(fit: &TreeFit) -> Figure {
    let (mut diagram, deepest) = (Diagram::default(), fit.depth_with(8).min(4));
    diagram.add(fit, 0, 0, deepest);
    let hidden = |low: f64, high: f64| Axis {
        limits: Some((low, high)),
        ..Axis::new("", Scale::Hidden)
    };
    let is_cut = diagram.ends.len() < fit.tree.leaves();
    let panel = Panel::new(
        hidden(-0.6, diagram.ends.len() as f64 - 0.4),
        hidden(-(deepest as f64) - 0.45, 0.2),
    )
    .titled(format!(
        "Yes goes left, no goes right{}",
        if is_cut { "; … splits further" } else { "" }
    ))
    .with(Mark::segments(diagram.edges).in_ink(Ink::Faint))
    .with(Mark::Boxes(diagram.questions).in_ink(Ink::Dark))
    .with(Mark::Boxes(diagram.ends).series(0));
    Figure::new(title_of(fit), vec![panel])
}
