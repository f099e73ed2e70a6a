//! Gathers all that can be asked of the rows at once into one pass.

use super::digests::{Digests, Request};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::digest::{Approximations, Digest, Gist};
use crate::expr::node::Node;
use crate::scan::{ColumnSet, Head};
use crate::table::Rows;
use foldhash::HashMap;
use indexmap::IndexMap;

/// Enough to show how a column's text is written.
const FIRST_ROWS: usize = 10_000;

/// A request as it would be sent, which is the same for the same question.
type Question = Vec<u8>;

pub struct Learner<'a> {
    pub rows: &'a Rows,
    pub context: &'a Context,
    columns: ColumnSet,
    first_rows: Option<Rows>,
    answers: HashMap<Question, Digest>,
    asked: IndexMap<Question, Request>,
    approximations: Approximations,
}

pub struct Learnt<T> {
    pub value: T,
    /// Says which quantiles went into it that are approximate.
    pub note: Option<String>,
}

/// Repeats `attempt` until it gives something, with a pass for what it asked in between. So that
/// there are few passes, it asks all that it can before it gives up. `columns` are all that it uses.
pub fn learning<T>(
    rows: &Rows,
    columns: ColumnSet,
    context: &Context,
    mut attempt: impl FnMut(&mut Learner) -> Result<Option<T>>,
) -> Result<Learnt<T>> {
    let mut learner = Learner {
        rows,
        context,
        columns,
        first_rows: None,
        answers: HashMap::default(),
        asked: IndexMap::new(),
        approximations: Approximations::default(),
    };
    loop {
        if let Some(value) = attempt(&mut learner)? {
            let note = learner.approximations.note();
            return Ok(Learnt { value, note });
        }
        learner.answer()?;
    }
}

/// As [`Node::learn`], for scanned rows.
pub fn learn_all(nodes: &[Node], rows: &Rows, context: &Context) -> Result<Learnt<Vec<Node>>> {
    learning(rows, Node::column_set(nodes), context, |learner| {
        learner.all(nodes, Node::learn_by)
    })
}

impl Learner<'_> {
    /// Of a node that has learnt. `None` until after the next pass.
    pub fn digest(&mut self, node: &Node, gist: Gist) -> Result<Option<&Digest>> {
        Ok(self.ask(node, gist)?.map(|it| &self.answers[&it]))
    }

    /// As [`Learner::digest`], of several nodes.
    pub fn digests(&mut self, nodes: &[Node], gist: Gist) -> Result<Option<Vec<&Digest>>> {
        let questions = self.all(nodes, |node, learner| learner.ask(node, gist))?;
        Ok(questions.map(|all| all.iter().map(|it| &self.answers[it]).collect()))
    }

    /// Gives the question back once it has an answer.
    fn ask(&mut self, node: &Node, gist: Gist) -> Result<Option<Question>> {
        let node = node.clone();
        let request = Request { node, gist };
        let question = postcard::to_stdvec(&request).map_err(|it| Error::new(it.to_string()))?;
        let Some(digest) = self.answers.get(&question) else {
            self.asked.insert(question, request);
            return Ok(None);
        };
        let typed = request.node.span.text();
        self.approximations.add(typed, digest.relative_error());
        Ok(Some(question))
    }

    /// Has each item learn, and gives the results once all have.
    pub fn all<'i, I: 'i, T>(
        &mut self,
        items: impl IntoIterator<Item = &'i I>,
        learn: impl Fn(&I, &mut Self) -> Result<Option<T>>,
    ) -> Result<Option<Vec<T>>> {
        let results = items.into_iter().map(|item| learn(item, self));
        Ok(results.collect::<Result<Vec<_>>>()?.into_iter().collect())
    }

    /// Some from the first batch that has any, which show the types and how text is written.
    pub fn first_rows(&mut self) -> Result<Rows> {
        if let Some(rows) = &self.first_rows {
            return Ok(rows.clone());
        }
        let head = Head {
            columns: self.columns.clone(),
            least: 1,
            most: FIRST_ROWS,
        };
        let rows = Rows::all(&head.read(self.rows, self.context)?);
        Ok(self.first_rows.insert(rows).clone())
    }

    fn answer(&mut self) -> Result<()> {
        assert!(!self.asked.is_empty(), "an attempt waits for nothing");
        let (questions, requests): (Vec<_>, Vec<_>) = self.asked.drain(..).unzip();
        let pass = Digests(requests);
        let digests = self.rows.pass(&pass, self.context)?;
        for (request, digest) in pass.0.iter().zip(&digests) {
            request.admit(digest)?;
        }
        self.answers.extend(questions.into_iter().zip(digests));
        Ok(())
    }
}
