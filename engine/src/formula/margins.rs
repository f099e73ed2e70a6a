//! The margins of interactions that absorbed effects determine: `t` and `post` in
//! `t:post | id + year`. They keep columns of their own, which no fit can estimate and no table
//! lists, so that the interaction's coefficients are differences in differences.

use super::bound::Formula;
use crate::error::Result;
use crate::expr::Node;
use crate::table::Rows;

#[derive(Clone, Default)]
pub struct Margins {
    /// For each absorbed grouping, the interacting variables that are constant within its levels.
    pub constant: Vec<Vec<usize>>,
}

impl Margins {
    /// The formula's expressions must have learnt already.
    pub fn learn(formula: &Formula, rows: &Rows) -> Result<Self> {
        let interactions = formula.terms.iter().filter(|term| term.len() > 1);
        let mut interacting: Vec<usize> = interactions.flatten().copied().collect();
        interacting.sort_unstable();
        interacting.dedup();
        let mut margins = Self::default();
        if interacting.is_empty() {
            return Ok(margins);
        }
        for grouping in &formula.parts.absorbed {
            let groups = grouping.learn(rows)?;
            let mut constant = Vec::new();
            for &index in &interacting {
                let variable = &formula.variables[index];
                if is_constant_within(&variable.inputs, rows, &groups.codes, groups.count())? {
                    constant.push(index);
                }
            }
            margins.constant.push(constant);
        }
        Ok(margins)
    }

    /// Whether one grouping's effects span every product of these variables' columns.
    pub fn determine(&self, variables: &[usize]) -> bool {
        let has_all = |constant: &Vec<usize>| variables.iter().all(|it| constant.contains(it));
        !variables.is_empty() && self.constant.iter().any(has_all)
    }

    /// Whether they are determined, and a part of some larger term.
    pub fn hide(&self, variables: &[usize], formula: &Formula) -> bool {
        let mut larger = formula.terms.iter().filter(|it| it.len() > variables.len());
        self.determine(variables) && larger.any(|term| variables.iter().all(|it| term.contains(it)))
    }
}

/// Whether each input has one value in all the rows that share a code.
pub fn is_constant_within(
    inputs: &[Node],
    rows: &Rows,
    codes: &[u32],
    levels: usize,
) -> Result<bool> {
    for input in inputs {
        let mut firsts = vec![None; levels];
        let column = input.per_row(rows)?;
        let mut pairs = codes.iter().zip(column.values());
        if !pairs.all(|(&code, &value)| *firsts[code as usize].get_or_insert(value) == value) {
            return Ok(false);
        }
    }
    Ok(true)
}
