//! Regular expressions, reduced to which characters they take, and in what order.

mod ambiguity;
mod python;
#[cfg(test)]
mod tests;

use oxc_allocator::Allocator;
use oxc_regular_expression::ast::{
    BoundaryAssertionKind, CharacterClassContents, CharacterClassEscapeKind, Disjunction, Term,
};
use oxc_regular_expression::{LiteralParser, Options};

use crate::ssa::Anchors;
pub use ambiguity::Growth;

/// The parser recurses, and nobody writes more by hand.
const MOST_GROUPS: usize = 400;

/// A bit for each ASCII character. That of U+0001 also stands for all other characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Letters(u128);

impl Letters {
    const NONE: Self = Self(0);
    const ALL: Self = Self(u128::MAX);

    pub fn of(text: &str) -> Self {
        text.chars().fold(Self::NONE, |all, it| all.with(Self::range(it.into(), it.into())))
    }

    fn range(first: u32, last: u32) -> Self {
        let ascii = (first..=last.min(127)).fold(0, |bits, code| bits | 1 << code);
        Self(if last > 127 { ascii | 2 } else { ascii })
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn shared(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn others(self) -> Self {
        Self(!self.0)
    }

    fn in_both_cases(self) -> Self {
        let [upper, lower] = [(65, 90), (97, 122)].map(|(a, z)| self.shared(Self::range(a, z)).0);
        Self(self.0 | upper << 32 | lower >> 32)
    }
}

#[derive(Debug, Clone)]
enum Shape {
    One(Letters),
    Sequence(Vec<Shape>),
    Choice(Vec<Shape>),
    Repeat {
        body: Box<Shape>,
        is_optional: bool,
        is_unbounded: bool,
    },
    Start,
    End,
    /// A lookaround, a word boundary or a reference, which may fail where the letters fit.
    Condition,
}

pub struct Pattern {
    shape: Shape,
    anchors: Anchors,
    is_multiline: bool,
}

impl Pattern {
    /// `None` for one that does not parse.
    pub fn parse(source: &str, flags: &str, anchors: Anchors, is_python: bool) -> Option<Self> {
        let (source, flags) = match is_python {
            true => python::translate(source, flags),
            false => (source.into(), flags.into()),
        };
        if source.matches(['(', '[']).count() > MOST_GROUPS {
            return None;
        }
        let (allocator, unicode) =
            (Allocator::default(), flags.contains(['u', 'v']).then_some("u"));
        let parsed = LiteralParser::new(&allocator, &source, unicode, Options::default()).parse();
        let shape = Flags(&flags).choice(&parsed.ok()?.body);
        Some(Self { shape, anchors, is_multiline: flags.contains('m') })
    }

    /// The characters that a text can have if it matches, if the pattern covers the whole text.
    pub fn allowed(&self) -> Option<Letters> {
        let is_whole = self.anchors == Anchors::Both
            || self.is_held_at_start() && !self.is_multiline && self.shape.ends_with(true);
        is_whole.then(|| self.shape.letters())
    }

    pub fn is_held_at_start(&self) -> bool {
        self.anchors != Anchors::Nowhere || !self.is_multiline && self.shape.ends_with(false)
    }

    /// The characters that are a match by themselves, wherever they stand.
    pub fn caught(&self) -> Letters {
        if self.anchors == Anchors::Nowhere { self.shape.caught() } else { Letters::NONE }
    }
}

impl Shape {
    /// Whether every match starts at the text's start, or ends at its end.
    fn ends_with(&self, end: bool) -> bool {
        match self {
            Self::Start => !end,
            Self::End => end,
            Self::Choice(all) => all.iter().all(|choice| choice.ends_with(end)),
            Self::Sequence(all) => {
                if end { all.last() } else { all.first() }.is_some_and(|it| it.ends_with(end))
            }
            _ => false,
        }
    }

    fn letters(&self) -> Letters {
        match self {
            Self::One(letters) => *letters,
            Self::Sequence(all) | Self::Choice(all) => {
                all.iter().fold(Letters::NONE, |letters, part| letters.with(part.letters()))
            }
            Self::Repeat { body, .. } => body.letters(),
            _ => Letters::NONE,
        }
    }

    fn caught(&self) -> Letters {
        match self {
            Self::One(letters) => *letters,
            Self::Choice(all) => all.iter().fold(Letters::NONE, |all, it| all.with(it.caught())),
            Self::Sequence(all) if all.len() == 1 => all[0].caught(),
            Self::Repeat { body, .. } => body.caught(),
            _ => Letters::NONE,
        }
    }
}

struct Flags<'t>(&'t str);

impl Flags<'_> {
    fn choice(&self, it: &Disjunction) -> Shape {
        let sequence =
            |terms: &[Term]| Shape::Sequence(terms.iter().map(|it| self.term(it)).collect());
        Shape::Choice(it.body.iter().map(|alternative| sequence(&alternative.body)).collect())
    }

    fn term(&self, it: &Term) -> Shape {
        match it {
            Term::BoundaryAssertion(it) => match it.kind {
                BoundaryAssertionKind::Start => Shape::Start,
                BoundaryAssertionKind::End => Shape::End,
                _ => Shape::Condition,
            },
            Term::Quantifier(it) => {
                let once = self.term(&it.body);
                let (is_optional, is_unbounded) = (it.min == 0, it.max.is_none());
                // A second letter keeps `[a-f]{2}` from passing for one. Groups are not copied,
                // as nested counts would multiply.
                let first = (it.min > 1 && matches!(once, Shape::One(_))).then(|| once.clone());
                let repeat = Shape::Repeat { body: Box::new(once), is_optional, is_unbounded };
                Shape::Sequence(first.into_iter().chain([repeat]).collect())
            }
            Term::Character(it) => Shape::One(self.cased(Letters::range(it.value, it.value))),
            Term::Dot(_) if self.0.contains('s') => Shape::One(Letters::ALL),
            Term::Dot(_) => Shape::One(Letters::of("\n\r").others()),
            Term::CharacterClassEscape(it) => Shape::One(escape(it.kind)),
            Term::UnicodePropertyEscape(_) => Shape::One(Letters::of("é")),
            Term::CharacterClass(it) => {
                let all = it.body.iter().fold(Letters::NONE, |all, it| all.with(member(it)));
                Shape::One(if it.negative { self.cased(all).others() } else { self.cased(all) })
            }
            Term::CapturingGroup(it) => self.choice(&it.body),
            Term::IgnoreGroup(it) => self.choice(&it.body),
            Term::LookAroundAssertion(_) | Term::IndexedReference(_) | Term::NamedReference(_) => {
                Shape::Condition
            }
        }
    }

    fn cased(&self, letters: Letters) -> Letters {
        if self.0.contains('i') { letters.in_both_cases() } else { letters }
    }
}

fn member(it: &CharacterClassContents) -> Letters {
    match it {
        CharacterClassContents::CharacterClassRange(it) => {
            Letters::range(it.min.value, it.max.value)
        }
        CharacterClassContents::CharacterClassEscape(it) => escape(it.kind),
        CharacterClassContents::Character(it) => Letters::range(it.value, it.value),
        _ => Letters::of("é"),
    }
}

fn escape(kind: CharacterClassEscapeKind) -> Letters {
    use CharacterClassEscapeKind as E;
    let digits = Letters::range(48, 57);
    let letters = match kind {
        E::D | E::NegativeD => digits,
        E::S | E::NegativeS => Letters::of(" \t\n\r\x0b\x0c"),
        E::W | E::NegativeW => {
            Letters::range(97, 122).in_both_cases().with(digits).with(Letters::of("_"))
        }
    };
    if matches!(kind, E::D | E::S | E::W) { letters } else { letters.others() }
}
