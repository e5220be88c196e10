use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Inquiry, Source};

/// All that the page wants to show. A query is complete in itself, so a newer one replaces an
/// older one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    /// The run's link, without the keys that only concern the view.
    pub link: String,
    /// A run on record, in place of the mock's run of the link.
    pub kept: Option<u32>,
    /// The log that the worker holds, in place of either.
    pub log: Option<Inquiry>,
    /// `None` picks the step last probed, the worst miss, or else the last step.
    pub step: Option<u32>,
    /// Token positions to show besides the usual ones.
    pub unfolded: Vec<Range<usize>>,
    pub editing: Option<Source>,
    /// Names the lesson's page, if any. Only runs of one scene are compared.
    pub scene: String,
}
