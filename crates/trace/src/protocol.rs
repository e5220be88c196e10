use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Detail, Source, Trace};

/// All that the page wants to show. A query is complete in itself, so a newer one replaces an
/// older one, and a new worker needs no history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    /// The run's link, without the keys that only concern the view.
    pub link: String,
    /// `None` picks the worst miss, or else the last step.
    pub step: Option<u32>,
    /// Token positions to show besides the usual ones.
    pub unfolded: Vec<Range<usize>>,
    pub editing: Option<Source>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// `None` if the link is that of the previous query.
    pub trace: Option<Trace>,
    /// `None` if the run has no steps.
    pub detail: Option<Detail>,
}
