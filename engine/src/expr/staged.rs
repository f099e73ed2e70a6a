//! Expressions within the groups of scanned rows.
//!
//! A call that takes something from all of a group's rows, as `mean(x)` and `scale(x)` do, is a
//! question. Each group answers it from digests of its operands. Those may hold further questions,
//! which an earlier pass has then answered.

use super::digest::{Digest, Gist};
use super::functions::{Nature, Role};
use super::node::{Node, NodeKind};
use super::scanned::Learner;
use crate::error::Result;
use crate::table::Vector;
use serde::{Deserialize, Serialize};

/// One group's, for each question. `None` until its pass.
pub type Answers = Vec<Option<Vector>>;

/// An expression, or a part of one, whose questions are numbered from left to right, inner ones
/// first.
#[derive(Clone, Serialize, Deserialize)]
pub struct Staged {
    pub node: Node,
    first_question: usize,
}

pub struct Question {
    call: Staged,
    /// What it needs digests of.
    pub operands: Vec<Staged>,
    /// The pass that answers it, from 0.
    pub stage: usize,
}

impl Node {
    /// As [`Node::learn_by`], but it leaves what each group is to learn from its own rows.
    pub fn learn_for_groups_by(&self, learner: &mut Learner) -> Result<Option<Node>> {
        if !self.is_stateful() {
            return self.learn_by(learner);
        }
        if self.goes_beyond_its_row() {
            return Err(self.needs_memory(learner));
        }
        let Some(children) = learner.all(&self.children, Node::learn_for_groups_by)? else {
            return Ok(None);
        };
        let node = Node::new(self.kind.clone(), children, &self.span);
        let differs_by_group = node.children.iter().any(Node::has_questions)
            || (node.is_question() && node.gist()?.is_some());
        match differs_by_group {
            true => Ok(Some(node)),
            false => self.learn_by(learner),
        }
    }

    /// Refuses what has a value for each row. `name` is what the error calls it.
    pub fn require_summary(&self, name: &str) -> Result<()> {
        if self.is_per_row() {
            let error = error!("{name} gives a value for each row, not one value";
                "reduce it with mean(), sum(), max() or the like");
            return Err(error.at(&self.span));
        }
        Ok(())
    }

    pub fn has_questions(&self) -> bool {
        self.any(&Node::is_question)
    }

    fn is_question(&self) -> bool {
        let NodeKind::Call(call) = &self.kind else {
            return false;
        };
        let learns = matches!(call.function.role, Role::Summary(_) | Role::Learnt { .. });
        let has_rows =
            self.nature() == Nature::RowNumber || self.children.iter().any(Node::is_per_row);
        learns && has_rows && call.learnt.is_none()
    }

    /// It takes as many answers as it has questions.
    fn answered(&self, answers: &mut std::slice::Iter<Option<Vector>>) -> Result<Node> {
        let mut node = self.with_operands_answered(answers)?;
        if self.is_question() {
            let answer = answers.next().cloned().flatten();
            let answer = answer.expect("an earlier pass has answered it");
            match (&mut node.kind, self.role()) {
                (NodeKind::Call(call), Some(Role::Learnt { .. })) => call.learnt = Some(answer),
                _ => return Ok(Node::constant(answer, &self.span)),
            }
        }
        if !node.uses_rows() {
            return Ok(Node::constant(node.evaluate_without_rows()?, &self.span));
        }
        match node.list_beside_rows() {
            Some(list) => Err(list.follows_no_rows()),
            None => Ok(node),
        }
    }

    fn with_operands_answered(
        &self,
        answers: &mut std::slice::Iter<Option<Vector>>,
    ) -> Result<Node> {
        let mut children = Vec::with_capacity(self.children.len());
        for child in &self.children {
            children.push(match child.has_questions() {
                true => child.answered(answers)?,
                false => child.clone(),
            });
        }
        Ok(Node::new(self.kind.clone(), children, &self.span))
    }
}

impl Staged {
    /// Adds the questions of a node that has learnt for groups.
    pub fn new(node: &Node, questions: &mut Vec<Question>) -> Self {
        let staged = Self {
            node: node.clone(),
            first_question: questions.len(),
        };
        let children = node.children.iter().map(|it| Self::new(it, questions));
        let mut operands: Vec<Self> = children.filter(|it| it.node.is_per_row()).collect();
        if !node.is_question() {
            return staged;
        }
        if operands.is_empty() {
            let constants = node.digested_operands();
            operands.extend(constants.iter().map(|it| Self::new(it, questions)));
        }
        let inner = &questions[staged.first_question..];
        let stage = inner.iter().map(|it| it.stage + 1).max().unwrap_or(0);
        questions.push(Question {
            call: staged.clone(),
            operands,
            stage,
        });
        staged
    }

    /// As it is in the group that has these answers.
    pub fn given(&self, answers: &[Option<Vector>]) -> Result<Node> {
        self.node
            .answered(&mut answers[self.first_question..].iter())
    }
}

impl Question {
    /// As [`Node::gist`]. Before the first pass there are no answers.
    pub fn gist(&self, answers: &[Option<Vector>]) -> Result<Option<Gist>> {
        self.posed(answers)?.gist()
    }

    /// From a digest of each of its operands.
    pub fn answer(&self, answers: &[Option<Vector>], digests: &[&Digest]) -> Result<Vector> {
        self.posed(answers)?.result_of_digests(digests)
    }

    fn posed(&self, answers: &[Option<Vector>]) -> Result<Node> {
        let inner = answers.get(self.call.first_question..).unwrap_or_default();
        self.call.node.with_operands_answered(&mut inner.iter())
    }
}
