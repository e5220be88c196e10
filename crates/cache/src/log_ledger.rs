use std::collections::HashMap;
use std::rc::Rc;

use lab_prompt::{Exchange, Renderer, Transcript};
use lab_trace::Step;
use rustc_hash::FxHashSet;

use crate::account::Account;
use crate::reason::Reason;
use crate::rules::{Cache, Earlier, Keyed, Sent};
use crate::{Rules, Tariff};

/// A [`crate::Ledger`] for requests of many conversations and models, in any mixture. Each is served
/// from all that its cache still holds, and is compared with the request that it continues.
#[derive(Default)]
pub struct LogLedger {
    caches: HashMap<Partition, Box<dyn Cache>>,
    sent: Vec<Sent>,
}

/// Requests share a cache only if they agree in all of this.
type Partition = (Option<Rc<str>>, Rules, Keyed);

impl LogLedger {
    /// `continues` counts the exchanges recorded so far, from 0.
    pub fn record(
        &mut self,
        exchange: Rc<Exchange>,
        continues: Option<usize>,
        rules: Rules,
        tariff: &Tariff,
        renderer: &mut Renderer,
    ) -> Step {
        let serve = |sent: &Sent, earlier: Option<Earlier>| {
            let (server, keyed) = (&sent.request.server, rules.keyed(&sent.request));
            let moved = earlier.and_then(|Earlier { sent: last, .. }| {
                let changed =
                    Reason::setting(&rules.keyed(&last.request), &keyed, "the whole prompt");
                changed.or((last.request.server != *server).then_some(Reason::OtherServer))
            });
            let cache = self
                .caches
                .entry((server.clone(), rules, keyed))
                .or_insert_with(|| rules.empty_cache());
            let mut lookup = cache.serve(sent, earlier.filter(|_| moved.is_none()));
            lookup.obstacle = moved.filter(|_| rules != Rules::Off).or(lookup.obstacle);
            lookup
        };
        let previous = continues.map(|index| &self.sent[index]);
        let account = Account { previous, known_tools: &FxHashSet::default(), rules, tariff };
        let (step, sent) = account.settle(exchange, renderer, serve);
        self.sent.push(sent);
        step
    }

    pub fn exchange(&self, index: usize) -> &Exchange {
        &self.sent[index].exchange
    }

    pub fn transcript(&self, index: usize) -> Option<&Transcript> {
        self.sent.get(index).map(|sent| &*sent.transcript)
    }
}
