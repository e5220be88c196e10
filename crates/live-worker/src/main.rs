//! The worker that also calls real models and reads files. The page swaps to it on first need.

mod browser;
mod desk;
mod log_desk;

use std::rc::Rc;

use lab_protocol::{ToPage, ToWorker};
use lab_worker::{listen, tell};

use crate::desk::Desk;

fn main() {
    let desk = Rc::new(Desk::default());
    listen(move |message| match message {
        ToWorker::Query(query) => tell(&ToPage::Answer(Box::new(desk.answer(&query)))),
        ToWorker::Trials(trials) => {
            tell(&ToPage::Outcomes(desk.simulator.borrow_mut().try_seeds(&trials)));
        }
        ToWorker::Survey(survey) => tell(&desk.simulator.borrow_mut().advance(survey)),
        ToWorker::Order(order) => desk.obey(*order),
    });
}
