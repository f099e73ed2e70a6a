//! Summaries of scanned rows: one pass, and a further one for each level of nesting.

use super::keys::Keys;
use super::labelled::{Labelled, Noted, columns_of, learn_together, nodes_of};
use super::stage::Stage;
use crate::context::{Context, require_memory};
use crate::error::{Located, Result};
use crate::expr::digest::{Approximations, Digest, Gist};
use crate::expr::staged::{Answers, Question, Staged};
use crate::expr::{Grouping, Node, require_one_value};
use crate::table::{Rows, Table, Vector};

/// About how many numbers an answer takes, and then the result that it becomes.
const NUMBERS_PER_ANSWER: f64 = 32.0;

/// The summaries, after each group's keys if there are any.
pub fn summarize(
    table: &Table,
    keys: &[Labelled],
    summaries: &[Labelled],
    context: &Context,
) -> Result<Noted> {
    for (name, node) in summaries {
        node.require_summary(name)?;
    }
    let rows = Rows::all(table);
    let (columns, notes) = match keys {
        [] => of_all_rows(&rows, summaries, context)?,
        _ => within_groups(&rows, keys, summaries, context)?,
    };
    let value = Table::with_unique_names(columns)?.into();
    Ok(Noted { value, notes })
}

/// Named columns, and the notes on them.
type Summarised = (Vec<(String, Vector)>, Vec<String>);

fn of_all_rows(rows: &Rows, summaries: &[Labelled], context: &Context) -> Result<Summarised> {
    let ([learnt], notes) = learn_together([(summaries, Node::learn_by)], rows, context)?;
    let column = |(name, node): &Labelled| Ok((name.clone(), one_value(name, node)?));
    Ok((learnt.iter().map(column).collect::<Result<_>>()?, notes))
}

/// Of a node that needs no more of the rows.
fn one_value(name: &str, node: &Node) -> Result<Vector> {
    let value = node.evaluate_without_rows()?;
    require_one_value(name, &value).at(&node.span)?;
    Ok(value)
}

fn within_groups(
    rows: &Rows,
    keys: &[Labelled],
    summaries: &[Labelled],
    context: &Context,
) -> Result<Summarised> {
    let ([keys, summaries], mut notes) = learn_together(
        [(keys, Keys::learn), (summaries, Node::learn_for_groups_by)],
        rows,
        context,
    )?;
    let mut questions = Vec::new();
    let staged = nodes_of(&summaries).map(|node| Staged::new(node, &mut questions));
    let staged: Vec<Staged> = staged.collect();
    let mut inquiry = Inquiry::new(Keys(keys.clone()), &questions);
    let mut grouping = inquiry.answer(0, rows, context)?;
    if grouping.groups.count() == 0 {
        return Ok((of_no_group(rows, &keys, &summaries, context)?, notes));
    }
    for stage in 1..=questions.iter().map(|it| it.stage).max().unwrap_or(0) {
        grouping = inquiry.answer(stage, rows, context)?;
    }
    let mut columns = grouping.keys.clone();
    for ((name, node), summary) in summaries.iter().zip(&staged) {
        let values = grouping.try_each(context, |group| {
            let answers = &inquiry.stage.answers[grouping.groups.first_rows[group] as usize];
            one_value(name, &summary.given(answers)?)
        })?;
        columns.push((name.clone(), grouping.concat(&values).at(&node.span)?));
    }
    notes.extend(inquiry.approximations.note());
    Ok((columns, notes))
}

/// Empty columns of the right types.
fn of_no_group(
    rows: &Rows,
    keys: &[Labelled],
    summaries: &[Labelled],
    context: &Context,
) -> Result<Vec<(String, Vector)>> {
    let empty = rows.table.without_scan();
    let grouping = Grouping::new(columns_of(keys, &Rows::all(&empty))?, 0)?;
    let mut columns = grouping.keys.clone();
    for (name, node) in summaries {
        columns.push((
            name.clone(),
            node.per_group(name, &grouping, &empty, context)?,
        ));
    }
    Ok(columns)
}

/// Has every group answer some questions, a stage at a time.
struct Inquiry<'a> {
    questions: &'a [Question],
    stage: Stage,
    approximations: Approximations,
}

impl<'a> Inquiry<'a> {
    fn new(keys: Keys, questions: &'a [Question]) -> Self {
        let stage = Stage {
            keys,
            requests: Vec::new(),
            answers: Default::default(),
        };
        Self {
            questions,
            stage,
            approximations: Approximations::default(),
        }
    }

    /// It takes one pass. The row of each group that it gives is the place of that group's answers.
    fn answer(&mut self, stage: usize, rows: &Rows, context: &Context) -> Result<Grouping> {
        let asked = self.ask(stage)?;
        let digests = rows.pass(&self.stage, context)?.groups;
        let grouping = self.stage.keys.grouping(&digests)?;
        let answer_count = digests.len() as f64 * self.questions.len() as f64;
        require_memory(
            NUMBERS_PER_ANSWER * answer_count,
            "summarising so many groups",
        )?;
        let mut earlier = std::mem::take(&mut self.stage.answers);
        for (entry, (keys, digests)) in digests.into_entries().enumerate() {
            context.checkpoint()?;
            let unanswered = || vec![None; self.questions.len()];
            let mut answers = earlier.swap_remove(&keys).unwrap_or_else(unanswered);
            let group = grouping.groups.of_row[entry] as usize;
            let outcome = self.answer_in_group(&asked, &digests, &mut answers);
            outcome.map_err(|error| grouping.blame(group, error))?;
            self.stage.answers.insert(keys, answers);
        }
        Ok(grouping)
    }

    /// Readies the pass for the questions of this stage.
    fn ask(&mut self, stage: usize) -> Result<Vec<Asked>> {
        self.stage.requests.clear();
        let mut asked = Vec::new();
        let questions = self.questions.iter().enumerate();
        for (number, question) in questions.filter(|(_, it)| it.stage == stage) {
            let mut requests = Vec::new();
            if let Some(gist) = self.gist_of(question)? {
                let operands = question.operands.iter();
                requests.extend(operands.map(|it| self.stage.request(it, gist)));
            }
            asked.push(Asked { number, requests });
        }
        Ok(asked)
    }

    /// A question's settings may differ between groups, so that only some need a digest.
    fn gist_of(&self, question: &Question) -> Result<Option<Gist>> {
        if question.stage == 0 {
            return question.gist(&[]);
        }
        let answers = self.stage.answers.values();
        let mut gists = answers.filter_map(|it| question.gist(it).transpose());
        gists.next().transpose()
    }

    fn answer_in_group(
        &mut self,
        asked: &[Asked],
        digests: &[Digest],
        answers: &mut Answers,
    ) -> Result<()> {
        for Asked { number, requests } in asked {
            let own: Vec<&Digest> = requests.iter().map(|&at| &digests[at]).collect();
            answers[*number] = Some(self.questions[*number].answer(answers, &own)?);
        }
        for ((operand, _), digest) in self.stage.requests.iter().zip(digests) {
            let typed = operand.node.span.text();
            self.approximations.add(typed, digest.relative_error());
        }
        Ok(())
    }
}

/// A question of the stage at hand.
struct Asked {
    number: usize,
    /// The places of its operands among the stage's requests.
    requests: Vec<usize>,
}
