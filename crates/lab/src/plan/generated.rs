//! The standard and security mutants of one file.

use std::collections::HashSet;

use incisor_model::{Expectation, Kind, LineIndex, Mutant, MutantIds, Mutation};
use incisor_syntax::{Edit, ParseError, SecurityMutation};

use crate::Settings;

/// In source order. The two kinds share no operator, so neither has a bearing on the other's ids.
pub fn mutants(path: &str, text: &str, settings: &Settings) -> Result<Vec<Mutant>, ParseError> {
    let index = LineIndex::new(text);
    let mut ids = MutantIds::new(path, text);
    let mut name = |kind, mutation: Mutation, expectation| Mutant {
        id: ids.next(&mutation),
        kind,
        location: index.location(mutation.span),
        mutation,
        expectation,
    };
    let (mut all, mut security) = (Vec::new(), Vec::new());
    if settings.kinds.contains(&Kind::Standard) {
        let found = incisor_syntax::mutations(path, text, &settings.syntax)?;
        all.extend(found.into_iter().map(|mutation| name(Kind::Standard, mutation, None)));
    }
    if settings.kinds.contains(&Kind::Security) {
        for found in incisor_syntax::security_mutations(path, text, &settings.syntax)? {
            let SecurityMutation { mutation, class, description } = found;
            let (class, description) = (Some(class), Some(description));
            let expectation = Expectation { class, description, ..Expectation::default() };
            security.push(name(Kind::Security, mutation, Some(Box::new(expectation))));
        }
    }

    // One edit is judged once, under the name that says more.
    let judged = security.iter().map(|it| &it.mutation).filter(|it| it.ignored.is_none());
    let taken: HashSet<_> = judged.filter_map(|it| Edit::of(it, text)).collect();
    all.retain(|it| Edit::of(&it.mutation, text).is_none_or(|edit| !taken.contains(&edit)));
    all.append(&mut security);
    all.sort_by_key(|it| it.mutation.span.start);
    Ok(all)
}
