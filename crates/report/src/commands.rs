//! Commands for a user to paste into a shell.

use incisor_model::{MutantResult, REVERT_OPERATOR};

use crate::terminal::escape;

pub fn command<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    escape(&shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default())
}

/// The commit that a reverted fix undoes.
pub fn reverted_commit(mutant: &MutantResult) -> Option<&str> {
    mutant.id.strip_prefix("revert-").filter(|_| mutant.mutator_name == REVERT_OPERATOR)
}

pub fn try_again(mutant: &MutantResult) -> String {
    match reverted_commit(mutant) {
        Some(commit) => command(["incisor", "mutate", "--revert", commit]),
        None => command(["incisor", "mutate", "--id", &mutant.id]),
    }
}

/// With the reason left for the user to give.
pub fn accept(name: &str) -> String {
    command(["incisor", "accept", name, "--reason", ""])
}
