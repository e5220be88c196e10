//! The worker of a first visit. It knows only the mock, and so is the smaller download.

use lab_protocol::{ToPage, ToWorker};
use lab_worker::{Simulator, listen, tell};

fn main() {
    let mut simulator = Simulator::default();
    listen(move |message| match message {
        ToWorker::Query(query) => tell(&ToPage::Answer(Box::new(simulator.answer(&query)))),
        ToWorker::Trials(trials) => tell(&ToPage::Outcomes(simulator.try_seeds(&trials))),
        ToWorker::Survey(survey) => tell(&simulator.advance(survey)),
        ToWorker::Order(_) => {}
    });
}
