//! Decides which of a file's unnoticed mutants are one finding.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use incisor_model::{FileResult, LineIndex, Location, MutantResult, Position, Span, Status};
use incisor_syntax::{Context, Role, contexts};

pub struct Member<'a> {
    /// Among the mutants of its file.
    pub position: usize,
    pub mutant: &'a MutantResult,
    pub role: Role,
}

/// Bytes of the source, or without one, lines and columns as single numbers.
type Stretch = Range<u64>;

struct Placed<'a> {
    position: usize,
    mutant: &'a MutantResult,
    span: Stretch,
    /// The part of it that the edit does not keep.
    changed: Stretch,
    context: Context,
}

#[derive(PartialEq, Eq, Hash)]
enum Unit {
    Code(Span),
    /// Where the code is not known.
    Line(u32),
}

/// The groups and their members are in source order, but for declared mutants and reverts. Those
/// were asked for by name, so each is a group of its own at the end.
pub fn fold<'a>(path: &str, file: &'a FileResult) -> Vec<Vec<Member<'a>>> {
    let unnoticed = file.mutants.iter().enumerate().filter(|(_, it)| it.status.is_undetected());
    let (handmade, generated): (Vec<_>, Vec<_>) = unnoticed.partition(|(_, it)| it.is_handmade());
    let mut groups = if generated.is_empty() { Vec::new() } else { group(path, file, generated) };
    let alone = |(position, mutant)| vec![Member { position, mutant, role: Role::Logic }];
    groups.extend(handmade.into_iter().map(alone));
    groups
}

fn group<'a>(
    path: &str,
    file: &'a FileResult,
    unnoticed: Vec<(usize, &'a MutantResult)>,
) -> Vec<Vec<Member<'a>>> {
    let index = LineIndex::new(&file.source);
    let spans: Option<Vec<Span>> =
        unnoticed.iter().map(|(_, it)| index.span(it.location)).collect();
    let spans = spans.filter(|_| !file.source.is_empty());
    let mut all = match &spans {
        Some(spans) => in_source(path, &file.source, unnoticed, spans),
        None => unnoticed.into_iter().map(by_location).collect(),
    };
    all.sort_by_key(|it| (it.span.start, Reverse(it.span.end), it.position));

    let was_run = |it: &&MutantResult| {
        (it.status.is_detected() || it.status == Status::Survived) && !it.is_handmade()
    };
    let reached = file.mutants.iter().filter(was_run).filter_map(|it| index.span(it.location));
    let mut reached: Vec<u32> = reached.map(|it| it.start).collect();
    reached.sort_unstable();

    let mut sets = Sets((0..all.len()).collect());
    let mut units = HashMap::new();
    let mut stretches = Vec::new();
    for (at, it) in all.iter().enumerate() {
        let line = it.mutant.location.start.line;
        // Line 0 is no place at all.
        if let Some(unit) =
            it.context.unit.map(Unit::Code).or((line > 0).then_some(Unit::Line(line)))
        {
            sets.join(at, *units.entry(unit).or_insert(at));
        }
        let lost = [Some(it.changed.clone()), skipped_branch(it), unreached_code(it, &reached)];
        stretches.extend(lost.into_iter().flatten().map(|it| (it, at)));
    }
    // What lies in code that can go unnoticed says nothing new.
    stretches.sort_by_key(|(it, _)| (it.start, Reverse(it.end)));
    let (mut end, mut holder) = (0, 0);
    for (stretch, at) in stretches {
        if stretch.start < end {
            sets.join(at, holder);
        }
        if stretch.end > end {
            (end, holder) = (stretch.end, at);
        }
    }

    let mut groups: Vec<Vec<_>> = all.iter().map(|_| Vec::new()).collect();
    for (at, Placed { position, mutant, context, .. }) in all.into_iter().enumerate() {
        groups[sets.first(at)].push(Member { position, mutant, role: context.role });
    }
    groups.retain(|it| !it.is_empty());
    groups
}

fn in_source<'a>(
    path: &str,
    source: &str,
    mutants: Vec<(usize, &'a MutantResult)>,
    spans: &[Span],
) -> Vec<Placed<'a>> {
    let place =
        |(((position, mutant), &span), context): (((usize, &'a MutantResult), &Span), _)| {
            let (old, new) = (source[span.range()].as_bytes(), mutant.replacement.as_bytes());
            let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
            let backwards = old[head..].iter().rev().zip(new[head..].iter().rev());
            let tail = backwards.take_while(|(a, b)| a == b).count();
            let span = stretch(span);
            let changed = span.start + head as u64..span.end - tail as u64;
            Placed { position, mutant, span, changed, context }
        };
    mutants.into_iter().zip(spans).zip(contexts(path, source, spans)).map(place).collect()
}

fn by_location((position, mutant): (usize, &MutantResult)) -> Placed<'_> {
    let number = |it: Position| u64::from(it.line) << 32 | u64::from(it.column);
    let Location { start, end } = mutant.location;
    let span = number(start)..number(end);
    Placed { position, mutant, changed: span.clone(), span, context: Context::default() }
}

fn stretch(span: Span) -> Stretch {
    span.start.into()..span.end.into()
}

/// A condition that is fixed takes one of its branches away.
fn skipped_branch(it: &Placed<'_>) -> Option<Stretch> {
    let [consequence, alternative] = it.context.branches;
    match it.mutant.replacement.trim() {
        "false" | "False" => consequence.map(stretch),
        "true" | "True" => alternative.map(stretch),
        _ => None,
    }
}

/// The largest function or branch around a mutant in which nothing ran, or else the rest of its
/// block. `reached` holds the starts of the mutants that did run.
fn unreached_code(it: &Placed<'_>, reached: &[u32]) -> Option<Stretch> {
    let next_reached = |from: u32| reached.get(reached.partition_point(|&it| it < from)).copied();
    let is_unreached = |code: &Span| next_reached(code.start).is_none_or(|it| it >= code.end);
    let Context { unit, scopes, .. } = &it.context;
    let unit = unit.filter(|_| it.mutant.status == Status::NoCoverage)?;
    if let Some(&scope) = scopes.iter().take_while(|it| is_unreached(it)).last() {
        return Some(stretch(scope));
    }
    let end = scopes.first()?.end.min(next_reached(unit.start).unwrap_or(u32::MAX));
    is_unreached(&unit).then(|| stretch(Span::new(unit.start, end)))
}

/// Disjoint sets of numbers, each known by its least.
struct Sets(Vec<usize>);

impl Sets {
    fn first(&mut self, mut of: usize) -> usize {
        while self.0[of] != of {
            self.0[of] = self.0[self.0[of]];
            of = self.0[of];
        }
        of
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.first(one), self.first(other));
        self.0[one.max(other)] = one.min(other);
    }
}
