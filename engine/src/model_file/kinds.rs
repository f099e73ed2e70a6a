//! Every kind of estimator, search and fitted function that a file can name.

use crate::estimators::{
    after_search, boost, ensemble, forest, gam, glm, huber, iv, knn, mixed, ols, pcr, penalised,
    polyorder, quantreg, select, svr, tree, tune,
};
use crate::model::stored::{Kinds, LINEAR};

pub const KINDS: Kinds = Kinds(&[
    LINEAR,
    ols::RESTORERS,
    glm::RESTORERS,
    gam::RESTORERS,
    huber::RESTORERS,
    mixed::RESTORERS,
    iv::RESTORERS,
    quantreg::RESTORERS,
    penalised::RESTORERS,
    pcr::RESTORERS,
    knn::RESTORERS,
    svr::RESTORERS,
    tree::RESTORERS,
    ensemble::stored::RESTORERS,
    forest::RESTORERS,
    boost::RESTORERS,
    select::RESTORERS,
    polyorder::RESTORERS,
    tune::RESTORERS,
    after_search::RESTORERS,
]);
