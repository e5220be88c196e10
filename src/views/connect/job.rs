//! What to send, the caps, the estimate, and Start.

use lab_protocol::{Estimate, Job, Order, Task};
use lab_settings::Field;
use lab_trace::{Factor, Provenance, Usd, counted};
use leptos::prelude::*;

use super::TextBox;
use crate::live::{Offer, Reach};
use crate::playground::Playground;
use crate::views::field::{FieldControl, Segmented, Typed};
use crate::views::widgets::{Message, Tag};

const REACHES: [Reach; 4] = [Reach::OneStep, Reach::Onward, Reach::WholeRun, Reach::Probe];
const FACTORS: [Factor; 2] = [Factor::Errors, Factor::Plan];

/// As typed. They last while the tab does.
#[derive(Clone, Copy)]
pub struct Limits {
    dollars: RwSignal<String>,
    steps: RwSignal<String>,
    samples: RwSignal<String>,
    factor: RwSignal<usize>,
}

impl Limits {
    pub fn new() -> Self {
        let [dollars, steps, samples] = ["1.00", "20", "5"].map(|text| RwSignal::new(text.into()));
        Self { dollars, steps, samples, factor: RwSignal::new(0) }
    }

    fn task(self, reach: Reach) -> Result<Task, &'static str> {
        let whole = |text: RwSignal<String>, most| {
            text.read().trim().parse().ok().filter(|n| (1..=most).contains(n))
        };
        match reach {
            Reach::OneStep => Ok(Task::Steps(1)),
            Reach::Onward | Reach::WholeRun => whole(self.steps, 1000)
                .map(Task::Steps)
                .ok_or("The step cap must be from 1 to 1000."),
            Reach::Probe => whole(self.samples, 100)
                .map(|samples| Task::Probe(FACTORS[self.factor.get()], samples))
                .ok_or("The samples must be from 1 to 100."),
        }
    }

    fn cap(self) -> Result<Usd, &'static str> {
        let dollars = self.dollars.read().trim().trim_start_matches('$').parse().ok();
        let dollars = dollars.filter(|it| (0.0..=1e6).contains(it));
        dollars.map(Usd).ok_or("The spend cap must be a number of dollars, such as 0.50.")
    }
}

#[component]
pub fn JobForm(offer: Offer, limits: Limits) -> impl IntoView {
    let playground = Playground::from_context();
    let (live, reach, step) = (playground.live, RwSignal::new(offer.reach), offer.step);
    let first_step = Memo::new(move |_| if reach.get() == Reach::WholeRun { 1 } else { step });
    let job = Memo::<Result<Job, &str>>::new(move |_| {
        let (target, _) = live.connection.ready()?;
        if target.model.is_empty() {
            return Err("Name a model, or list the models.");
        }
        Ok(Job {
            link: playground.address.link().run_only().to_string(),
            kept: live.shown.get().map(|run| run.id).filter(|_| reach.get() != Reach::WholeRun),
            step: first_step.get(),
            task: limits.task(reach.get())?,
            cap: limits.cap()?,
            target,
        })
    });
    Effect::new(move || job.get().into_iter().for_each(|job| live.order(Order::Estimate(job))));
    let estimate = Memo::new(move |_| {
        let job = job.get()?;
        let (_, estimate) =
            live.estimate.get().filter(|it| it.0 == job).ok_or("Working out the cost\u{2026}")?;
        estimate.map(|estimate| (job, estimate))
    });
    let start = move |_| {
        if let (Ok((job, _)), Ok((_, key))) = (estimate.get(), live.connection.ready()) {
            playground.editing.set(None);
            live.start(job, key);
        }
    };

    let reaches = [
        (format!("step {step}"), "Just this step's context. You can carry on afterwards."),
        (
            format!("from {step} on"),
            "The steps before stay as they are, and the real model takes over.",
        ),
        ("whole run".into(), "From step 1, with the settings on the page."),
        (
            format!("probe {step}"),
            "This step's context with and without one thing, several times. No tool is run.",
        ),
    ];
    let so_far = move || {
        let spent = Some(live.spent.get()).filter(|&it| it > Usd(0.0))?;
        Some(format!(" So far this tab has spent at most {spent}."))
    };
    let helps = reaches.each_ref().map(|it| it.1);
    let chosen = Signal::derive(move || reach.get() as usize);
    let number = |id, label, text: RwSignal<String>| {
        view! { <TextBox id label value=text on_input=Callback::new(move |it| text.set(it)) /> }
    };
    view! {
        <Segmented
            name="reach"
            legend="Send"
            options=reaches.map(|(label, help)| (label.into(), help)).into()
            chosen
            on_choose=Callback::new(move |index: usize| reach.set(REACHES[index]))
        />
        <p class="help">{move || helps[chosen.get()]}</p>
        <Show when=move || reach.get() == Reach::Probe>
            <Segmented
                name="factor"
                legend="With and without"
                options=vec![
                    ("its errors".into(), "Does a kept error keep the model from repeating it?"),
                    ("its plan".into(), "Does todo.md change what the model does?"),
                ]
                chosen=limits.factor.into()
                on_choose=Callback::new(move |index| limits.factor.set(index))
            />
        </Show>
        <div class="pair">
            {number("cap", "Spend cap, $", limits.dollars)}
            {move || match reach.get() {
                Reach::OneStep => None,
                Reach::Probe => Some(number("samples", "Samples of each", limits.samples)),
                _ => Some(number("steps", "Step cap", limits.steps)),
            }}
        </div>
        <p class="help">"It stops at the first cap that it reaches."{so_far}</p>
        <Breakpoints first_step />
        <p class="estimate" role="status">
            {move || match estimate.get() {
                Ok((job, estimate)) => forecast(&job, &estimate).into_any(),
                Err(text) => view! { <Message text /> }.into_any(),
            }}
        </p>
        <button class="primary" disabled=move || estimate.read().is_err() on:click=start>"Start"</button>
    }
}

/// The run's own cache settings. The page shows them only for the mock's rules, which may have none.
#[component]
fn Breakpoints(first_step: Memo<u32>) -> impl IntoView {
    let playground = Playground::from_context();
    let settings = Memo::new(move |_| {
        let own = playground.address.link().settings_at(first_step.get());
        playground.live.connection.target.get().map(|target| target.serve(own)).unwrap_or_default()
    });
    let on_set = Callback::new(move |(field, value, entry): Typed| {
        playground.change(entry, |link| _ = link.set_from(first_step.get(), field, &value));
        true
    });
    let control = move |key| {
        view! { <FieldControl field=Field::named(key).expect("a setting") settings on_set id_prefix="job." /> }
    };
    // A change among the steps on record would leave that run.
    let can_change = move || {
        let first = first_step.get();
        first == 1 || playground.live.shown.get().is_none_or(|run| first > run.steps)
    };
    move || {
        can_change().then(
            || view! { <div class="pair">{["breakpoints", "ttl", "retention"].map(control)}</div> },
        )
    }
}

fn forecast(job: &Job, &Estimate { requests, tokens, cost }: &Estimate) -> impl IntoView + use<> {
    let size = format!(
        "{} and {tokens} tokens in, if it goes like the mock.",
        counted(requests.into(), "request")
    );
    let cap = match cost.0 {
        0.0 => "Every price is set to 0.".into(),
        _ if cost > job.cap => format!("The cap of {} would stop it early.", job.cap),
        _ => format!("Thinking costs extra. At the prices set, it stops short of {}.", job.cap),
    };
    view! {
        <strong>{format!("About {cost} ")}</strong><Tag provenance=Provenance::Estimated />
        <span>{size}" "{cap}</span>
    }
}
