//! How fast a backtracking matcher's time grows with the text.
//!
//! The pattern becomes an automaton with a state for each of its letters. Time is exponential if
//! some text leads from a state back to it in two ways. It is a power of the length if some text
//! loops at one state, loops at a later one, and also leads from the first to the second (Weber
//! and Seidl, 1991). States at which the match has succeeded are left out: nothing is retried then.

use rustc_hash::FxHashSet;

use super::{Letters, Pattern, Shape};

const MOST_STATES: usize = 600;
const MOST_STEPS: usize = 2_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Growth {
    /// Time is the length to this power.
    Power(usize),
    Exponential,
}

#[derive(Default)]
struct Automaton {
    letters: Vec<Letters>,
    /// With an entry for each way to get there, so that `(a+)+` has two.
    next: Vec<Vec<usize>>,
    is_end: Vec<bool>,
}

/// The states at which a part of the pattern starts and ends.
#[derive(Default)]
struct Piece {
    first: Vec<usize>,
    last: Vec<usize>,
    is_optional: bool,
}

impl Pattern {
    /// `None` if the pattern is too large to tell.
    pub fn growth(&self) -> Option<Growth> {
        let mut automaton = Automaton::default();
        // Trying every start is a loop in front of the pattern.
        let any = Box::new(Shape::One(Letters::ALL));
        let retry = Shape::Repeat { body: any, is_optional: true, is_unbounded: true };
        let retries = self.anchors == super::Anchors::Nowhere;
        let mut parts = Vec::from_iter(retries.then_some(retry));
        parts.push(self.shape.clone());
        parts.extend((self.anchors == super::Anchors::Both).then_some(Shape::End));
        let whole = automaton.add(&Shape::Sequence(parts))?;
        for state in 0..automaton.letters.len() {
            let ends = |next: &usize| automaton.is_end[*next] && whole.last.contains(next);
            let takes_the_rest = automaton.letters[state] == Letters::ALL
                && automaton.next[state].contains(&state)
                && automaton.next[state].iter().any(ends)
                && (state > 0 || !retries);
            if takes_the_rest || whole.last.contains(&state) {
                automaton.letters[state] = Letters::NONE;
            }
        }
        Search::new(&automaton).growth()
    }
}

impl Automaton {
    fn add(&mut self, shape: &Shape) -> Option<Piece> {
        match shape {
            Shape::Choice(all) => all.iter().try_fold(Piece::default(), |mut whole, choice| {
                let piece = self.add(choice)?;
                whole.first.extend(piece.first);
                whole.last.extend(piece.last);
                Some(Piece { is_optional: whole.is_optional || piece.is_optional, ..whole })
            }),
            Shape::Sequence(all) => {
                let empty = Piece { is_optional: true, ..Piece::default() };
                all.iter().try_fold(empty, |mut whole, part| {
                    let mut piece = self.add(part)?;
                    self.connect(&whole.last, &piece.first);
                    whole.first.extend(piece.first.iter().filter(|_| whole.is_optional));
                    piece.last.extend(whole.last.iter().filter(|_| piece.is_optional));
                    let is_optional = whole.is_optional && piece.is_optional;
                    Some(Piece { first: whole.first, last: piece.last, is_optional })
                })
            }
            Shape::Repeat { body, is_optional, is_unbounded } => {
                let piece = self.add(body)?;
                if *is_unbounded {
                    self.connect(&piece.last, &piece.first);
                }
                Some(Piece { is_optional: piece.is_optional || *is_optional, ..piece })
            }
            // No letter passes an anchor or a condition, so no ambiguity is claimed across one.
            Shape::One(_) | Shape::Start | Shape::End | Shape::Condition => {
                let state = Some(self.letters.len()).filter(|state| *state < MOST_STATES)?;
                self.letters.push(shape.letters());
                self.next.push(Vec::new());
                self.is_end.push(matches!(shape, Shape::End));
                Some(Piece { first: vec![state], last: vec![state], is_optional: false })
            }
        }
    }

    fn connect(&mut self, from: &[usize], to: &[usize]) {
        from.iter().for_each(|state| self.next[*state].extend(to));
    }
}

struct Search<'a> {
    automaton: &'a Automaton,
    /// The states that each leads to, by one letter or more.
    reach: Vec<Vec<bool>>,
    steps: usize,
}

impl<'a> Search<'a> {
    fn new(automaton: &'a Automaton) -> Self {
        let count = automaton.letters.len();
        let reach_of = |start: usize| {
            let (mut reached, mut pending) = (vec![false; count], vec![start]);
            while let Some(state) = pending.pop() {
                let open = automaton.next[state]
                    .iter()
                    .filter(|it| automaton.letters[**it] != Letters::NONE);
                pending.extend(open.filter(|next| !std::mem::replace(&mut reached[**next], true)));
            }
            reached
        };
        Self { automaton, reach: (0..count).map(reach_of).collect(), steps: MOST_STEPS }
    }

    fn growth(&mut self) -> Option<Growth> {
        let loops: Vec<_> = (0..self.reach.len()).filter(|it| self.reach[*it][*it]).collect();
        let mut powers = vec![1; self.reach.len()];
        for &later in &loops {
            if self.forks(later)? {
                return Some(Growth::Exponential);
            }
            for &earlier in loops.iter().take_while(|earlier| **earlier < later) {
                let is_apart = self.reach[earlier][later] && !self.reach[later][earlier];
                if is_apart
                    && powers[earlier] >= powers[later]
                    && self.walk([earlier, earlier, later], [earlier, later, later])?
                {
                    powers[later] = powers[earlier] + 1;
                }
            }
        }
        Some(Growth::Power(powers.into_iter().max().unwrap_or(1)))
    }

    /// Whether two ways part at this state, and come back to it by the same text.
    fn forks(&mut self, state: usize) -> Option<bool> {
        let Automaton { letters, next, .. } = self.automaton;
        let back: Vec<_> =
            next[state].iter().copied().filter(|it| self.leads(*it, state)).collect();
        for (at, &one) in back.iter().enumerate() {
            for &other in back[..at].iter().filter(|other| letters[one].meets(letters[**other])) {
                if one == other || self.walk([one, other], [state, state])? {
                    return Some(true);
                }
            }
        }
        Some(false)
    }

    fn leads(&self, from: usize, to: usize) -> bool {
        self.automaton.letters[from] != Letters::NONE && (from == to || self.reach[from][to])
    }

    /// Whether one text leads from each of these states to its goal.
    fn walk<const N: usize>(&mut self, from: [usize; N], goal: [usize; N]) -> Option<bool> {
        let Automaton { letters, next, .. } = self.automaton;
        let (mut seen, mut pending) = (FxHashSet::default(), vec![from]);
        while let Some(states) = pending.pop() {
            let mut moves = vec![(states, Letters::ALL)];
            for at in 0..N {
                let open = || next[states[at]].iter().filter(|it| self.leads(**it, goal[at]));
                let go = |&(mut moved, taken): &([usize; N], Letters)| {
                    open().filter(move |it| letters[**it].meets(taken)).map(move |state| {
                        moved[at] = *state;
                        (moved, taken.shared(letters[*state]))
                    })
                };
                let work = moves.len() * next[states[at]].len();
                let steps = self.steps.checked_sub(work + 1)?;
                moves = moves.iter().flat_map(go).collect();
                self.steps = steps;
            }
            for (moved, _) in moves {
                if moved == goal {
                    return Some(true);
                }
                pending.extend(seen.insert(moved).then_some(moved));
            }
        }
        Some(false)
    }
}
