use std::rc::Rc;

use lab_prompt::{Exchange, Renderer, Transcript};
use lab_trace::Step;
use rustc_hash::FxHashSet;

use crate::account::Account;
use crate::fleet::{Fleet, Traffic};
use crate::reason::Reason;
use crate::rules::{Earlier, Lookup, Sent};
use crate::{Rules, Tariff};

/// Passes a run's exchanges through a cache, and accounts for every token.
#[derive(Default)]
pub struct Ledger {
    server: Option<(Rules, Fleet)>,
    previous: Option<Sent>,
    /// The content hashes of all tools defined so far.
    known_tools: FxHashSet<u64>,
}

impl Ledger {
    /// Another server than last time, or other `rules`, means an empty cache.
    pub fn record(
        &mut self,
        exchange: Rc<Exchange>,
        rules: Rules,
        traffic: Traffic,
        tariff: &Tariff,
        renderer: &mut Renderer,
    ) -> (Step, Rc<Transcript>) {
        let (previous, known_tools) = (self.previous.take(), std::mem::take(&mut self.known_tools));
        let account =
            Account { previous: previous.as_ref(), known_tools: &known_tools, rules, tariff };
        let (step, sent) = account
            .settle(exchange, renderer, |sent, earlier| self.serve(rules, traffic, sent, earlier));
        self.known_tools = known_tools;
        self.known_tools.extend(sent.request.tools.iter().map(|tool| tool.block.content_hash()));
        (step, self.previous.insert(sent).transcript.clone())
    }

    fn serve(
        &mut self,
        rules: Rules,
        traffic: Traffic,
        sent: &Sent,
        earlier: Option<Earlier>,
    ) -> Lookup {
        let is_elsewhere = earlier.is_some_and(|it| it.sent.request.server != sent.request.server);
        let has_moved = self
            .server
            .take_if(|(old, fleet)| {
                is_elsewhere || *old != rules || fleet.size() != traffic.workers
            })
            .is_some();
        let (_, fleet) =
            self.server.get_or_insert_with(|| (rules, Fleet::new(rules, traffic.workers)));
        let mut lookup = fleet.serve(traffic, sent, earlier.filter(|_| !is_elsewhere));
        if has_moved && rules != Rules::Off {
            lookup.obstacle =
                Some(if is_elsewhere { Reason::OtherServer } else { Reason::ColdCache });
        }
        lookup
    }
}
