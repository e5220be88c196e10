//! The policies that shape a request.

use std::rc::Rc;

use jiff::civil::DateTime;
use lab_prompt::{Block, Kind, Lifetime, Request};
use lab_settings::{
    Breakpoints, CacheName, Clock, Keys, Retention, Settings, Template, Ttl, Variation,
};
use lab_trace::Source;
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_pcg::Pcg64Mcg;

use crate::history::{Entry, History};
use crate::seeds::Stream;

/// What opens the system prompt.
pub fn clock_line(clock: Clock, now: DateTime) -> String {
    match clock {
        Clock::Day => format!("Today is {}.\n", now.date()),
        Clock::Second => format!("It is now {} {}.\n", now.date(), now.time()),
        Clock::Off | Clock::Tail => String::new(),
    }
}

/// What ends a new message from the user or a tool.
pub fn stamp(clock: Clock, now: DateTime) -> String {
    match clock {
        Clock::Tail => format!("\n[{} {}]", now.date(), now.time()),
        Clock::Off | Clock::Day | Clock::Second => String::new(),
    }
}

/// With `template=on`, writes the time for `{{now}}`. `times` are those of the requests so far.
pub fn fill_in(request: &mut Request, settings: &Settings, times: &[DateTime]) {
    if settings.template == Template::Off {
        return;
    }
    for part in request.messages.iter_mut().chain([&mut request.system]) {
        let now = match part.source {
            Source::System => times[times.len() - 1],
            Source::User(step) => times[step as usize - 1],
            _ => continue,
        };
        let now = format!("{} {}", now.date(), now.time());
        part.block = Block::new(part.block.kind(), part.block.text().replace("{{now}}", &now));
    }
}

/// With `keys=shuffled`, writes tools and calls as a serialiser with unordered maps would.
pub fn order_keys(request: &mut Request, settings: &Settings, step: u32) {
    if settings.keys == Keys::Stable {
        return;
    }
    let mut rng = Pcg64Mcg::seed_from_u64(Stream::KeyOrder.seed(settings.seed, step));
    for part in request.tools.iter_mut().chain(&mut request.messages) {
        if matches!(part.block.kind(), Kind::Tool | Kind::Call)
            && let Some(shuffled) = part.block.reordered(|members| members.shuffle(&mut rng))
        {
            part.block = shuffled;
        }
    }
}

/// The form in which a new result joins the history.
pub fn vary(forms: &[Rc<Block>], settings: &Settings, step: u32) -> Rc<Block> {
    let draw = Stream::Variation.seed(settings.seed, step) % forms.len() as u64;
    forms[if settings.variation == Variation::Off { 0 } else { draw as usize }].clone()
}

/// With `variation=redrawn`, gives every result a form that is drawn for this request.
pub fn redraw(history: &mut History, settings: &Settings, step: u32) {
    if settings.variation == Variation::Redrawn {
        let mut rng = Pcg64Mcg::seed_from_u64(Stream::Variation.seed(settings.seed, step));
        for Entry { part, forms, .. } in &mut history.entries {
            part.block = forms.choose(&mut rng).unwrap_or(&part.block).clone();
        }
    }
}

pub fn place_breakpoints(request: &mut Request, settings: &Settings) {
    let lifetime = Some(match (settings.cache, settings.ttl, settings.retention) {
        (CacheName::Anthropic, Ttl::FiveMinutes, _) => Lifetime::FiveMinutes,
        (CacheName::Anthropic, Ttl::OneHour, _) => Lifetime::OneHour,
        (CacheName::OpenAi, _, Retention::HalfHour) => Lifetime::HalfHour,
        (CacheName::OpenAi, _, Retention::TwelveHours) => Lifetime::TwelveHours,
        _ => return,
    });
    match settings.breakpoints {
        Breakpoints::None => {}
        Breakpoints::Automatic => request.automatic_breakpoint = lifetime,
        Breakpoints::System => request.system.breakpoint = lifetime,
        // OpenAI looks back only from its own breakpoint, so that one has to do the rolling.
        Breakpoints::Rolling if settings.cache == CacheName::OpenAi => {
            (request.system.breakpoint, request.automatic_breakpoint) = (lifetime, lifetime);
        }
        Breakpoints::Rolling => {
            for part in request.messages.last_mut().into_iter().chain([&mut request.system]) {
                part.breakpoint = lifetime;
            }
        }
    }
}
