//! Tells a result that is undefined, as `sqrt(-1)` is, from one whose input is missing.
//!
//! Both are NaN. So where there is one, the expression is worked out again as its trace: the same
//! choices and lags, but with each calculation replaced by one that only passes missing values on.

use super::functions::{ANY_MISSING, DECIDED, Function, Gaps, Role};
use super::node::{FunctionCall, Node, NodeKind};
use crate::error::Result;
use crate::syntax::BinaryOp;
use crate::table::Vector;

type PerRow<'a> = &'a dyn Fn(&Node) -> Result<Vector>;

impl Node {
    /// The positions, ascending, at which its `values` are infinite, or are NaN for another reason
    /// than a missing input, or were made from such a NaN. `per_row` must work a node out in the
    /// way that gave `values`.
    pub fn undefined_positions(
        &self,
        values: &Vector,
        per_row: impl Fn(&Node) -> Result<Vector>,
    ) -> Result<Vec<usize>> {
        let mut positions = self.evident_positions(values, &per_row)?;
        self.add_hidden_positions(&per_row, &mut positions)?;
        positions.sort_unstable();
        positions.dedup();
        Ok(positions)
    }

    /// Whether a result that is finite or plainly missing may stand for an undefined operand.
    pub fn may_hide_undefined(&self) -> bool {
        self.any(&|node| node.gaps() == Gaps::Chosen || node.reads_rows_one_by_one())
    }

    /// As `cut` and `paste` do, which take an undefined operand for a missing one.
    fn reads_rows_one_by_one(&self) -> bool {
        let is_row_wise = matches!(self.role(), Some(Role::Each(_) | Role::Learnt { .. }));
        is_row_wise && self.gaps() == Gaps::Meant
    }

    fn add_hidden_positions(&self, per_row: PerRow, positions: &mut Vec<usize>) -> Result<()> {
        if self.gaps() == Gaps::Chosen {
            return self.add_undecided_positions(per_row, positions);
        }
        let hides = self.reads_rows_one_by_one();
        if !hides && self.gaps() != Gaps::Spread {
            return Ok(());
        }
        for operand in self.children.iter().filter(|child| child.is_per_row()) {
            if hides && operand.gaps() != Gaps::Meant {
                positions.extend(operand.nan_positions(&per_row(operand)?, per_row)?);
            }
            operand.add_hidden_positions(per_row, positions)?;
        }
        Ok(())
    }

    /// Those where a condition is undefined, and no earlier one is true.
    fn add_undecided_positions(&self, per_row: PerRow, positions: &mut Vec<usize>) -> Result<()> {
        let mut earlier: Vec<Vector> = Vec::new();
        for [condition, _] in self.children.as_chunks::<2>().0 {
            let verdicts = per_row(condition)?;
            let is_open = |row: &usize| earlier.iter().all(|test| test.values()[*row] != 1.0);
            let undefined = condition.nan_positions(&verdicts, per_row)?;
            positions.extend(undefined.into_iter().filter(is_open));
            earlier.push(verdicts);
        }
        Ok(())
    }

    /// An infinite operand can be compared and ranked, so only NaN counts.
    fn nan_positions(&self, values: &Vector, per_row: PerRow) -> Result<Vec<usize>> {
        let mut positions = self.evident_positions(values, per_row)?;
        positions.retain(|&position| values.values()[position].is_nan());
        Ok(positions)
    }

    fn evident_positions(&self, values: &Vector, per_row: PerRow) -> Result<Vec<usize>> {
        let has_nan = || values.values().iter().any(|value| value.is_nan());
        let trace = match self.trace() {
            Some(trace) if has_nan() => per_row(&trace)?,
            _ => values.clone(),
        };
        let pairs = values.values().iter().zip(trace.values()).enumerate();
        let undefined = pairs.filter(|(_, (value, mark))| !value.is_finite() && !mark.is_nan());
        Ok(undefined.map(|(position, _)| position).collect())
    }

    /// An expression that is missing only where this one lacks an input; `None` if this one is.
    fn trace(&self) -> Option<Node> {
        match self.gaps() {
            Gaps::Meant | Gaps::Tested => None,
            Gaps::Spread => Some(self.marks()),
            Gaps::Carried => {
                let source = self.children.first()?.trace()?;
                let mut carried = self.clone();
                carried.children[0] = source;
                Some(carried)
            }
            Gaps::Chosen => Some(self.trace_of_choice()),
            Gaps::Filled => {
                let operands = vec![self.children[0].clone(), self.children[1].marks()];
                Some(self.call_of(&DECIDED, operands))
            }
        }
    }

    fn gaps(&self) -> Gaps {
        match (&self.kind, self.function()) {
            (NodeKind::Unary(_) | NodeKind::Binary(_), _) => Gaps::Spread,
            (_, Some(function)) if matches!(function.role, Role::Maths(_)) => Gaps::Spread,
            (_, Some(function)) => function.gaps,
            (_, None) => Gaps::Meant,
        }
    }

    /// A number that is missing where this lacks an input.
    fn marks(&self) -> Node {
        let mut sources = Vec::new();
        self.collect_sources(&mut sources);
        self.call_of(&ANY_MISSING, sources)
    }

    /// Adds the traces of the operands from which a missing value spreads to this node.
    fn collect_sources(&self, sources: &mut Vec<Node>) {
        if self.gaps() != Gaps::Spread {
            sources.push(self.trace().unwrap_or_else(|| self.clone()));
            return;
        }
        let operands = match self.kind {
            NodeKind::Binary(BinaryOp::In) => &self.children[..1],
            _ => &self.children[..],
        };
        for operand in operands {
            operand.collect_sources(sources);
        }
    }

    fn trace_of_choice(&self) -> Node {
        let mut children = Vec::new();
        for (index, child) in self.children.iter().enumerate() {
            let is_condition = index % 2 == 0 && index + 1 < self.children.len();
            children.push(if is_condition {
                self.call_of(&DECIDED, vec![child.clone(), child.marks()])
            } else {
                child.marks()
            });
        }
        Node::new(self.kind.clone(), children, &self.span)
    }

    fn call_of(&self, function: &'static Function, operands: Vec<Node>) -> Node {
        let call = NodeKind::Call(FunctionCall::implicit(function));
        Node::new(call, operands, &self.span)
    }
}
