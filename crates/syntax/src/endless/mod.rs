//! Proves that a loop cannot end, other than by an exception from what it calls: from the text
//! alone, or from the values that it was seen to have. In doubt there is no proof.

mod js;
mod objects;
mod proof;
mod python;
mod rust;
mod step;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use incisor_model::{LoopState, Mutation, Span, among};

use crate::{Language, ParseError, nesting};
use proof::{Code, Loop};
use step::{Step, Values, step_of};

/// They leave the value that they are called on as it is.
const HARMLESS_METHODS: &str = "at charAt charCodeAt codePointAt endsWith endswith find get \
    includes indexOf slice startsWith startswith substr substring";

/// What the code at some place does, as far as that bears on a loop.
#[derive(PartialEq)]
enum Fact {
    Function,
    /// An exception from here may be caught.
    Guarded,
    /// A branch that is never taken.
    Dead,
    /// It is at all that is repeated. A loop without a test never fails it.
    Loop {
        start: u32,
        test: Option<Span>,
        is_tested_first: bool,
    },
    /// A test that is written as true, with the start of its loop.
    Always(u32),
    /// A `break` in here leaves only this.
    Breakable,
    Break,
    /// Any other way out of a loop, or a pause in which other code runs.
    Leave,
    Call,
    /// The name belongs to the function around it.
    Declare(String),
    Change(String, Step),
    /// Code that cannot be seen gets hold of the name's value.
    Pass(String),
    /// A number or a comparison is made from the name.
    Read(String),
    /// As for a length, which can change while the name stays.
    ReadInside(String),
    /// A comparison, with its lesser and its greater side.
    Less(Span, Span),
    /// A test for inequality, with its sides.
    Differs(Span, Span),
    /// A chain of plain property reads, with the name that it starts from.
    Path(String),
    /// A property is written or deleted, other than by an index into a variable.
    Store,
    /// A statement that is run on every lap of the loop at this place, and writes `array[index]`.
    Fill {
        start: u32,
        array: String,
        index: String,
    },
    /// The call here is `name.push(…)`.
    Push(String),
    /// An expression that is never negative.
    Length,
    /// An expression whose value may differ for reasons that are not followed.
    Unknown,
}

/// A loop whose laps are to be counted.
pub(crate) struct Counted {
    pub at: u32,
    pub test: Span,
    /// The variables that a proof may need.
    pub names: BTreeSet<String>,
}

/// Why a loop that holds the mutant cannot end once that has run, for users.
pub fn endless_loop(path: &str, text: &str, mutation: &Mutation) -> Option<&'static str> {
    // In Rust, a loop that seemed endless to begin with may wait for another thread.
    if Language::of(path) == Some(Language::Rust) && proof(path, text, mutation.span).is_some() {
        return None;
    }
    let start = mutation.span.start;
    let edit = Span::new(start, start + mutation.replacement.len() as u32);
    proof(path, &mutation.span.splice(text, &mutation.replacement), edit)
}

fn proof(path: &str, text: &str, edit: Span) -> Option<&'static str> {
    let code = read(path, text).ok()?;
    let function = code.innermost(edit, &Fact::Function);
    let mut around = code.loops().filter(|it| it.body.contains(edit) && it.function == function);
    around.find_map(|it| {
        // Only from the body or the step does it follow that the test has held once.
        let has_held =
            |test: Span| it.is_tested_first && (edit.start > test.end || edit.end < test.start);
        it.test.is_none_or(has_held).then(|| code.cannot_end(&it, &Values::new()))?
    })
}

/// Why the loop could not have ended from that state. `mutation` is the one in this file, if any.
pub fn endless_state(
    text: &str,
    mutation: Option<&Mutation>,
    state: &LoopState,
) -> Option<&'static str> {
    let (mut text, mut at) = (text.to_owned(), state.at);
    if let Some(Mutation { span, replacement, .. }) = mutation {
        text = span.splice(&text, replacement);
        if span.start <= at {
            at = at.checked_sub(span.end)? + span.start + replacement.len() as u32;
        }
    }
    let code = read(&state.file, &text).ok()?;
    let number = |(name, value): (&String, &String)| Some((name.clone(), value.parse().ok()?));
    let values = state.values.iter().filter_map(number).collect();
    code.cannot_end(&code.loops().find(|it| it.start == at)?, &values)
}

/// The loops that a mutant could make endless: all but those that count up to a bound, and are
/// not `edited` themselves.
pub(crate) fn counted_loops(path: &str, text: &str, edited: &[Span]) -> Vec<Counted> {
    let Ok(code) = read(path, text) else { return Vec::new() };
    let is_at_risk =
        |it: &Loop| edited.iter().any(|&edit| it.body.contains(edit)) || !code.is_bounded(it);
    let counted = |it: Loop| Some(Counted { at: it.start, test: it.test?, names: code.names(&it) });
    let always = code.facts.iter().filter_map(|&(test, ref fact)| match *fact {
        Fact::Always(at) => Some(Counted { at, test, names: BTreeSet::new() }),
        _ => None,
    });
    code.loops().filter(is_at_risk).filter_map(counted).chain(always).collect()
}

fn read<'a>(path: &str, text: &'a str) -> Result<Code<'a>, ParseError> {
    let facts = nesting::with_room_for(text, || match Language::of(path) {
        Some(Language::JavaScript | Language::TypeScript) => js::facts(path, text),
        Some(Language::Python) => python::facts(text),
        Some(Language::Rust) => rust::facts(text),
        _ => Ok(Vec::new()),
    })?;
    Ok(Code::new(text, facts))
}

fn is_harmless(method: &str) -> bool {
    among(HARMLESS_METHODS, method)
}
