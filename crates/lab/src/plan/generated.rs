//! The standard and security mutants of one file.

use std::collections::{HashMap, HashSet};

use incisor_model::{Expectation, Kind, LineIndex, Mutant, MutantIds, Mutation};
use incisor_syntax::{Edit, ParseError, SecurityMutation};

use super::guards::Guards;
use crate::Settings;

/// In source order. The kinds that are asked for have no bearing on the ids.
pub fn mutants(
    path: &str,
    text: &str,
    guards: &Guards,
    settings: &Settings,
) -> Result<Vec<Mutant>, ParseError> {
    let index = LineIndex::new(text);
    let mut ids = MutantIds::new(path, text);
    let mut name = |kind, mutation: Mutation, expectation| Mutant {
        id: ids.next(&mutation),
        kind,
        location: index.location(mutation.span),
        mutation,
        expectation,
    };
    let (mut all, mut found) = (Vec::new(), Vec::new());
    if settings.kinds.contains(&Kind::Security) {
        found = incisor_syntax::security_mutations(
            path,
            text,
            &settings.syntax,
            &guards.of(path, text),
        )?;
    }
    // Users keep ids, so knowing one more shape of guard must rename no edit. Such a mutant is
    // counted after the others, and has the id of the standard mutant that it stands for.
    found.sort_by_key(|it| it.is_by_shape);
    let wants_standard = settings.kinds.contains(&Kind::Standard);
    if wants_standard || found.iter().any(|it| it.is_by_shape) {
        let found = incisor_syntax::mutations(path, text, &settings.syntax)?;
        all.extend(found.into_iter().map(|mutation| name(Kind::Standard, mutation, None)));
    }
    let standard: HashMap<_, _> =
        all.iter().filter_map(|it| Some((Edit::of(&it.mutation, text)?, &it.id))).collect();
    let mut security = Vec::new();
    for SecurityMutation { mutation, class, description, is_by_shape } in found {
        let edit = Edit::of(&mutation, text).filter(|_| is_by_shape && mutation.ignored.is_none());
        let inherited = edit.and_then(|edit| standard.get(&edit).map(|&id| id.clone()));
        let (class, description) = (Some(class), Some(description));
        let expectation = Expectation { class, description, ..Expectation::default() };
        let mutant = name(Kind::Security, mutation, Some(Box::new(expectation)));
        security.push(Mutant { id: inherited.unwrap_or(mutant.id), ..mutant });
    }

    // One edit is judged once, under the name that says more.
    let judged = security.iter().map(|it| &it.mutation).filter(|it| it.ignored.is_none());
    let taken: HashSet<_> = judged.filter_map(|it| Edit::of(it, text)).collect();
    let is_taken =
        |it: &Mutant| Edit::of(&it.mutation, text).is_some_and(|edit| taken.contains(&edit));
    all.retain(|it| wants_standard && !is_taken(it));
    all.append(&mut security);
    all.sort_by_key(|it| it.mutation.span.start);
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guard_that_is_known_by_its_shape_has_the_id_of_the_standard_mutant() {
        let ids = |kinds: &[Kind]| -> Vec<_> {
            let settings = Settings { kinds: kinds.to_vec(), ..Settings::default() };
            let all = mutants(
                "a.js",
                "if (claims.iss !== ours) throw no;",
                &Guards::default(),
                &settings,
            )
            .unwrap();
            let disarmed = all.into_iter().filter(|it| it.mutation.replacement == "false");
            disarmed.map(|it| (it.kind, it.id)).collect()
        };
        let expected = [(Kind::Security, ids(&[Kind::Standard]).remove(0).1)];
        assert_eq!(ids(&[Kind::Security]), expected);
        assert_eq!(ids(&[Kind::Standard, Kind::Security]), expected);
    }
}
