//! Which tokens of a step go to the screen: those around its turning points. The rest is folded.

use std::ops::Range;

use lab_prompt::Transcript;
use lab_trace::{Fold, Section, Step, Stretch, TokenState};

/// Tokens shown before and after the first miss, give or take a part of a line.
const AROUND_MISS: (usize, usize) = (24, 80);
/// The same for the other turning points: a change, the end of a full hit, the start of the reply.
const AROUND_OTHERS: (usize, usize) = (12, 40);
/// For a miss that lies far before the change that caused it, which is the thing to see.
const AROUND_DISTANT_MISS: (usize, usize) = (4, 6);
/// Fewer tokens take less room than the fold would.
const SHORTEST_FOLD: usize = 40;
/// Give or take a part of a line. The page lays out each section by itself.
const LONGEST_SECTION: usize = 512;

pub fn sections(transcript: &Transcript, step: &Step, unfolded: &[Range<usize>]) -> Vec<Section> {
    let output = transcript.prompt_len()..transcript.end();
    let mut stretches = step.stretches.clone();
    stretches.push(Stretch {
        state: TokenState::Output,
        tokens: output.clone(),
        count: step.usage.output,
    });
    let state_at = |position| {
        stretches[stretches.partition_point(|stretch| stretch.tokens.end <= position)].state
    };

    let around = |position: usize, (before, after)| {
        transcript.line_start(position.saturating_sub(before))
            ..transcript.line_start(output.end.min(position + after))
    };
    let change = step.miss.as_ref().and_then(|miss| miss.change.as_ref());
    let around_first = match change {
        Some(change) if change.token > step.first_uncached() + AROUND_MISS.1 => AROUND_DISTANT_MISS,
        _ if step.miss.is_some() => AROUND_MISS,
        _ => AROUND_OTHERS,
    };
    let mut open = vec![
        around(step.first_uncached(), around_first),
        around(transcript.context_len(), AROUND_OTHERS),
        transcript.context_len()..output.end,
    ];
    open.extend(change.map(|change| around(change.token, AROUND_OTHERS)));
    open.extend_from_slice(unfolded);
    open.sort_by_key(|range| range.start);

    let mut sections = Vec::new();
    let mut position = 0;
    for fold in stretches.iter().flat_map(|stretch| folds(transcript, stretch, &open)) {
        sections.extend(shown(transcript, position..fold.tokens.start, &state_at));
        position = fold.tokens.end;
        sections.push(Section::Folded(fold));
    }
    sections.extend(shown(transcript, position..output.end, &state_at));
    sections
}

/// The long parts of `stretch` that no range of `open` touches.
fn folds(transcript: &Transcript, stretch: &Stretch, open: &[Range<usize>]) -> Vec<Fold> {
    let Range { mut start, end } = stretch.tokens;
    let mut folds = Vec::new();
    for range in open.iter().chain([&(end..end)]) {
        let gap = start..range.start.min(end);
        if gap.len() >= SHORTEST_FOLD {
            let tokens = transcript.glyph_start(gap.start)..transcript.glyph_start(gap.end);
            let [first, last] =
                [tokens.start, tokens.end - 1].map(|at| transcript.piece_at(at).label());
            let label =
                if first == last { format!("in {first}") } else { format!("{first} to {last}") };
            folds.push(Fold { tokens, state: stretch.state, label });
        }
        start = start.max(range.end);
    }
    folds
}

fn shown(
    transcript: &Transcript,
    range: Range<usize>,
    state_at: &impl Fn(usize) -> TokenState,
) -> impl Iterator<Item = Section> {
    transcript.pieces_in(range.clone()).iter().flat_map(move |piece| {
        let tokens = range.start.max(piece.start)..range.end.min(piece.end());
        // The cuts lie at fixed positions, so that a fold that is opened further adds sections and changes few.
        let marks =
            (tokens.start.next_multiple_of(LONGEST_SECTION)..tokens.end).step_by(LONGEST_SECTION);
        let cuts = marks
            .filter(|_| tokens.len() > LONGEST_SECTION)
            .map(|mark| transcript.line_start(mark).max(tokens.start));
        let ends: Vec<usize> = [tokens.start].into_iter().chain(cuts).chain([tokens.end]).collect();
        let section = |ends: &[usize]| Section::Shown {
            source: piece.source,
            label: piece.label(),
            glyphs: transcript.glyphs(piece, ends[0]..ends[1], state_at),
        };
        ends.windows(2).filter(|ends| ends[0] < ends[1]).map(section).collect::<Vec<_>>()
    })
}
