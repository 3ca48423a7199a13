//! What a kill rests on: its test, and the function bodies that ran with the mutant in place.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use incisor_model::Switch;
use incisor_protocol::Target;
use serde::{Deserialize, Serialize};

use super::key;
use super::shape::{Edit, Source};
use crate::verdict::Trace;

/// Their positions, by the file's path from the tree's root.
pub(super) type Bodies = BTreeMap<String, BTreeSet<u32>>;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Basis {
    /// No other test ran before the killer.
    is_alone: bool,
    /// Names the bodies of which a call would have been seen. `None` if the runner cannot tell.
    pub probed: Option<String>,
    ran: Bodies,
}

/// Where the switches of one instrumented copy are.
pub(super) struct Probes {
    pub name: String,
    /// Those that begin with a switch.
    pub bodies: Bodies,
    /// By switch.
    around: Vec<Option<(String, u32)>>,
}

fn gather<'a>(places: impl Iterator<Item = (&'a String, u32)>) -> Bodies {
    let mut bodies = BTreeMap::<_, BTreeSet<u32>>::new();
    for (path, at) in places {
        bodies.entry(path).or_default().insert(at);
    }
    bodies.into_iter().map(|(path, all)| (path.clone(), all)).collect()
}

impl Probes {
    pub fn new(
        targets: &[Target<'_>],
        placed: &[Switch],
        sources: &HashMap<String, Source>,
    ) -> Self {
        let opened = |&switch: &Switch| {
            let Target { file, mutant } = targets[switch as usize];
            let source = sources.get(&file.path)?;
            Some((&source.path, source.body_opened_by(mutant.mutation.span)?))
        };
        let around = |Target { file, mutant }: &Target<'_>| {
            let source = sources.get(&file.path)?;
            Some((source.path.clone(), source.body_around(mutant.mutation.span)?))
        };
        let bodies = gather(placed.iter().filter_map(opened));
        Self { name: key::digest(&bodies), bodies, around: targets.iter().map(around).collect() }
    }

    pub fn basis(&self, trace: &Trace) -> Basis {
        let places = trace.ran.iter().flatten().flat_map(|&it| self.around.get(it as usize));
        Basis {
            is_alone: trace.is_alone,
            probed: trace.ran.as_ref().map(|_| self.name.clone()),
            ran: gather(places.flatten().map(|(path, at)| (path, *at))),
        }
    }
}

impl Basis {
    /// `killer` is the test's name, and `is_its_file` says that the runner places it in `path`.
    pub fn outlives(
        &self,
        (path, edit): (&str, &Edit<'_>),
        (killer, is_its_file): (&str, bool),
        probed: Option<&Bodies>,
    ) -> bool {
        let has = |bodies: &Bodies, at| bodies.get(path).is_some_and(|it| it.contains(at));
        let never_ran = |at| probed.is_some_and(|it| has(it, at)) && !has(&self.ran, at);
        let is_killer = |title: &&str| has_phrase(killer, title);
        // A runner may spell a title in its own way, so the killer has to be found among the rest.
        let is_another = |title: &Option<&str>| {
            self.is_alone
                && title.is_some_and(|it| !is_killer(&it))
                && (!is_its_file || edit.kept.iter().any(|it| is_named_last(killer, it)))
        };
        edit.bodies.iter().all(never_ran)
            && edit.removed.iter().all(is_another)
            && !edit.added.iter().any(is_killer)
    }
}

fn is_in_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn has_phrase(name: &str, phrase: &str) -> bool {
    let starts = name.char_indices().map(|(at, _)| name.split_at(at));
    let mut starts = starts.filter(|(before, _)| !before.ends_with(is_in_a_word));
    starts
        .any(|(_, rest)| rest.strip_prefix(phrase).is_some_and(|it| !it.starts_with(is_in_a_word)))
}

/// The title of a group is in a test's name too, but not at its end. Only its parameters may follow.
fn is_named_last(name: &str, title: &str) -> bool {
    name.ends_with(title) || name.contains(&format!("{title}["))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_found_as_whole_words_and_that_of_a_test_at_the_end() {
        for name in ["TestA::test_b[1]", "test_b", "cart test_b adds"] {
            assert!(has_phrase(name, "test_b"), "{name}");
        }
        for name in ["test_b_more", "test_b2", "my_test_b", "atest_b"] {
            assert!(!has_phrase(name, "test_b"), "{name}");
        }
        assert!(is_named_last("cart adds", "adds") && is_named_last("test_b[1]", "test_b"));
        assert!(!is_named_last("cart adds", "cart"));
    }

    /// The killer is `cart adds`. Calls of bodies 0 and 1 of `a.js` would have been seen, and 0 ran.
    fn outlives(edit: Edit<'_>, is_alone: bool, is_its_file: bool) -> bool {
        let bodies = |all: &[u32]| Bodies::from([("a.js".into(), all.iter().copied().collect())]);
        let basis = Basis { is_alone, probed: None, ran: bodies(&[0]) };
        basis.outlives(("a.js", &edit), ("cart adds", is_its_file), Some(&bodies(&[0, 1])))
    }

    fn edit<'a>(bodies: &[u32], removed: &[Option<&'a str>], kept: &[&'a str]) -> Edit<'a> {
        Edit {
            bodies: bodies.into(),
            removed: removed.into(),
            added: Vec::new(),
            kept: kept.into(),
        }
    }

    #[test]
    fn a_kill_outlives_edits_only_to_bodies_that_were_seen_not_to_run() {
        for (bodies, expected) in [(&[1][..], true), (&[0, 1], false), (&[1, 2], false)] {
            assert_eq!(outlives(edit(bodies, &[], &[]), false, false), expected, "{bodies:?}");
        }
    }

    #[test]
    fn a_kill_outlives_the_removal_only_of_tests_that_are_surely_others() {
        let other = [Some("empties")];
        assert!(outlives(edit(&[], &other, &["pays", "adds"]), true, true));
        assert!(outlives(edit(&[], &other, &[]), true, false));
        assert!(!outlives(edit(&[], &other, &["cart"]), true, true));
        assert!(!outlives(edit(&[], &other, &["adds"]), false, true));
        assert!(!outlives(edit(&[], &[other[0], Some("adds")], &[]), true, false));
        assert!(!outlives(edit(&[], &[None], &[]), true, false));
        assert!(!outlives(Edit { added: vec!["pays", "cart"], ..edit(&[], &[], &[]) }, true, true));
    }
}
