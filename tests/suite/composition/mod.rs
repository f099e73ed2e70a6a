//! Statements compose: for every estimator, role and question, the result is that of the same thing
//! done the long way, or a refusal that names the option. A new estimator joins `ESTIMATORS`.

mod cases;
mod long_ways;
mod outcome;
mod resampling;
