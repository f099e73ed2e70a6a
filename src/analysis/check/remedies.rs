//! The statement to try after a failed assumption. Each runs as printed.

use super::measures::with_extra_columns;
use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::formula::{Encoder, Variable};
use crate::numeric::stats::{argmin, mean, population_sd, range};

pub struct Remedies<'a> {
    pub fit: &'a OlsFit,
    pub name: Option<&'a str>,
}

impl Remedies<'_> {
    pub fn on(&self, command: &str) -> String {
        self.name
            .map_or(command.to_owned(), |name| format!("{command} {name}"))
    }

    /// `rest` starts with a comma.
    pub fn with(&self, command: &str, rest: &str) -> String {
        match self.name {
            Some(name) => format!("{command} {name}{rest}"),
            None => format!("{command}({})", rest.trim_start_matches(", ")),
        }
    }

    pub fn update(&self, change: &str) -> String {
        self.with("update", &format!(", {change}"))
    }

    /// Adds the square or product that removes the most error.
    pub fn for_curvature(&self) -> Result<String> {
        const MOST_VARIABLES: usize = 8;
        let (recipe, rows) = (&self.fit.training.recipe, &self.fit.training.rows);
        let formula = &recipe.formula;
        let is_usable = |&&variable: &&usize| match &recipe.encoders[variable] {
            Encoder::Number => true,
            Encoder::Factor(levels) => levels.names.len() == 2,
            Encoder::Basis(_) => false,
        };
        let mut singles: Vec<(usize, usize)> = formula
            .terms
            .iter()
            .enumerate()
            .filter_map(|(term, own)| {
                Some((
                    term,
                    *own.first()
                        .filter(|first| own.len() == 1 && is_usable(first))?,
                ))
            })
            .collect();
        let errors = self.fit.coefficients.standard_errors().unwrap_or_default();
        let strength = |term: usize| {
            (self.fit.solution.coefficients[recipe.term_slots[term].start]
                / errors[recipe.term_slots[term].start])
                .abs()
                .max(0.0)
        };
        singles.sort_by(|a, b| strength(b.0).total_cmp(&strength(a.0)));
        singles.truncate(MOST_VARIABLES);
        singles.sort_unstable();
        let standard = |&(_, variable): &(usize, usize)| {
            let values = formula.variables[variable].node().per_row(rows)?;
            let (centre, spread) = (
                mean(values.values()),
                population_sd(values.values()).max(f64::MIN_POSITIVE),
            );
            Ok(values
                .values()
                .iter()
                .map(|value| (value - centre) / spread)
                .collect())
        };
        let columns: Vec<Vec<f64>> = singles.iter().map(standard).collect::<Result<_>>()?;
        let mut best: Option<(f64, String)> = None;
        for a in 0..singles.len() {
            let products: Vec<Vec<f64>> = columns[a..]
                .iter()
                .map(|other| columns[a].iter().zip(other).map(|(x, y)| x * y).collect())
                .collect();
            let larger = with_extra_columns(self.fit, &products)?;
            let left_with = |extra: usize| {
                larger.restricted_to(
                    &[
                        &self.fit.solution.kept[..],
                        &[self.fit.solution.slots() + extra],
                    ]
                    .concat(),
                )
            };
            let fits = (0..products.len())
                .map(left_with)
                .collect::<Result<Vec<_>>>()?;
            let Some(extra) = argmin(fits.iter().map(|&(rank, rss)| {
                if rank > self.fit.solution.rank() {
                    rss
                } else {
                    f64::NAN
                }
            })) else {
                continue;
            };
            let [first, second] = [a, a + extra].map(|at| &formula.variables[singles[at].1].typed);
            if best.as_ref().is_none_or(|(rss, _)| fits[extra].1 < *rss) {
                best = Some((
                    fits[extra].1,
                    if extra == 0 {
                        format!("I({first}^2)")
                    } else {
                        format!("{first}:{second}")
                    },
                ));
            }
        }
        let helps = |(rss, _): &(f64, String)| *rss < 0.99 * self.fit.solution.rss;
        Ok(best.filter(helps).map_or_else(
            || self.on("plot"),
            |(_, term)| self.update(&format!("~ . + {term}")),
        ))
    }

    pub fn for_shape(&self, skew: f64) -> Result<String> {
        let response = self.fit.training.recipe.formula.response()?;
        let may_take_log = skew > 0.5
            && response.node().column_name().is_some()
            && range(self.fit.training.response.values()).0 > 0.0;
        Ok(if may_take_log {
            self.update(&format!("log({}) ~ .", response.typed))
        } else {
            self.on("influence")
        })
    }

    pub fn for_serial_correlation(&self, order: &Variable) -> String {
        self.with(
            "ols",
            &format!(
                ", se=hac, order={}{}",
                order.typed,
                self.fit.settings.weighting_as_typed()
            ),
        )
    }

    pub fn for_unequal_variance(&self, has_classic_errors: bool) -> String {
        let formula = &self.fit.training.recipe.formula;
        if has_classic_errors {
            return self.with(
                "ols",
                &format!(", se=hc3{}", self.fit.settings.weighting_as_typed()),
            );
        }
        let terms: Vec<String> = formula
            .terms
            .iter()
            .map(|term| formula.term_as_typed(term))
            .collect();
        let counts = self
            .fit
            .settings
            .frequencies
            .as_ref()
            .map_or(String::new(), |variable| {
                format!(", freq={}", variable.typed)
            });
        self.with(
            "wls",
            &format!(", variance = ~ {}{counts}", terms.join(" + ")),
        )
    }
}
