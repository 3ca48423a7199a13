//! The test files that seem unable to reach a run's mutants. They run last, and may be red.

use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;

use incisor_host::lock;

/// Paths start at the root.
#[derive(Default)]
pub struct UnrelatedTests(Mutex<State>);

#[derive(Default)]
struct State {
    files: HashSet<String>,
    /// They were all that failed in a plain run.
    red: BTreeSet<String>,
    left_out: BTreeSet<String>,
}

impl UnrelatedTests {
    pub fn assume(&self, files: HashSet<String>) {
        lock(&self.0).files = files;
    }

    pub(crate) fn has(&self, file: &str) -> bool {
        lock(&self.0).files.contains(file)
    }

    /// For a file that was seen to reach mutated code after all.
    pub(crate) fn retract(&self, file: &str) {
        lock(&self.0).files.remove(file);
    }

    /// Notes the files of all the failures of a plain run without a mutant.
    pub(crate) fn note_red(&self, files: BTreeSet<String>) {
        let state = &mut *lock(&self.0);
        let is_excused = files.iter().all(|file| state.files.contains(file));
        state.red = if is_excused { files } else { BTreeSet::new() };
    }

    pub(crate) fn are_red(&self) -> bool {
        !lock(&self.0).red.is_empty()
    }

    /// Returns those that are to be left out from now on, and were not before.
    pub(crate) fn leave_out_the_red(&self) -> Vec<String> {
        let state = &mut *lock(&self.0);
        let red = std::mem::take(&mut state.red).into_iter();
        red.filter(|file| state.left_out.insert(file.clone())).collect()
    }

    pub(crate) fn left_out(&self) -> BTreeSet<String> {
        lock(&self.0).left_out.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn red_files_are_left_out_once_and_only_if_all_are_unrelated() {
        let tests = UnrelatedTests::default();
        tests.assume(["a", "b"].map(String::from).into());
        for (red, are_red, left_out) in
            [(["a", "c"], false, ""), (["a", "a"], true, "a"), (["a", "b"], true, "b")]
        {
            tests.note_red(red.map(String::from).into());
            assert_eq!(
                (tests.are_red(), tests.leave_out_the_red().concat()),
                (are_red, left_out.into())
            );
        }
        assert!(tests.left_out().iter().eq(["a", "b"]));
    }
}
