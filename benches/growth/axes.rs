//! The ways in which a job can be ten times as large, and the simulated table of each size.

#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: usize,
    /// Of x1, x2, …
    pub columns: usize,
    /// Of the text `g`.
    pub levels: usize,
    /// Of the number `id`.
    pub groups: usize,
    /// How often a statement is repeated.
    pub steps: usize,
}

pub struct Axis {
    pub name: &'static str,
    pub shapes: [Shape; 2],
}

const USUAL: Shape = Shape {
    rows: 50_000,
    columns: 6,
    levels: 8,
    groups: 100,
    steps: 1,
};

/// An axis along one field of a shape.
macro_rules! along {
    ($name:literal, $field:ident: $size:literal $(, $other:ident: $value:literal)*) => {
        Axis {
            name: $name,
            shapes: [
                Shape { $field: $size, $($other: $value,)* ..USUAL },
                Shape { $field: 10 * $size, $($other: $value,)* ..USUAL },
            ],
        }
    };
}

pub const AXES: [Axis; 6] = [
    along!("rows", rows: 50_000),
    along!("columns", columns: 20, rows: 4000),
    along!("columns of a flat table", columns: 300, rows: 150),
    along!("levels", levels: 300),
    along!("groups", groups: 1000),
    along!("steps", steps: 2000, rows: 100),
];

impl Shape {
    /// Statements that make it the current table, with a number `y`, an outcome `b`, a count `c` and
    /// weights `w`. The table `xy` has only the x's and `y`, and `xb` the x's and `b`.
    pub fn script(self) -> String {
        let Self {
            rows,
            levels,
            groups,
            steps,
            ..
        } = self;
        let columns = (1..=self.columns).map(|j| format!("x{j}=normal({rows}) + shared"));
        let columns = Vec::from_iter(columns).join(", ");
        format!(
            r#"steps = {steps}; shared = normal({rows}, sd=0.5); use table({columns})
            derive k = ceil(uniform(max={levels})), id = ceil(uniform(max={groups})), w = 1 + uniform()
            derive g = paste("level", k), when = date("2020-01-01") + row() % 1000
            derive y = x1 + sin(x2) + x3 * x4 / 2 + sin(k) + cos(id) / 2 + normal()
            derive b = y + 2 * normal() > 0, c = round(exp(y / 4) * 2 * uniform())
            all = drop k; xy = keep starts("x"), y; xb = keep starts("x"), b"#
        )
    }
}
