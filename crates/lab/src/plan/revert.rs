//! A past fix, undone on today's code, as one mutant. Its tests stay as they are today.

use std::path::Path;

use incisor_host::history::{self, Commit};
use incisor_model::{
    Error, Expectation, FileEdit, Kind, LineIndex, Mutant, Mutation, Result, Span,
};
use incisor_project::{Ecosystem, Layout, Role};

use super::SourceFile;

/// The first file that it edits, holding just this mutant.
pub(super) fn resolve(root: &Path, layout: &Layout<'_>, revision: &str) -> Result<SourceFile> {
    let commit = Commit::find(root, revision)?;
    let mut changes = commit.changes()?;
    // A file that the fix added can stay: with the fix undone, nothing calls it.
    changes.retain(|change| {
        change.before.is_some()
            && Ecosystem::of(&change.path).is_some()
            && layout.role(&change.path) == Role::Source
    });
    let Some(first) = changes.first() else {
        return Err(Error::input(
            format!("--revert {revision}: that commit changes no source file of this project"),
            "Name the commit that holds the fix. For other kinds of file, declare a [[mutant]].",
        ));
    };

    let mut edits = Vec::new();
    let mut obstacles = Vec::new();
    for change in &changes {
        let today = super::read_source(root, &change.path).ok();
        match undo(
            root,
            today.as_deref(),
            change.after.as_deref(),
            change.before.as_deref().unwrap_or_default(),
        )? {
            Some(after) if Some(&after) == today.as_ref() => {}
            Some(after) => edits.push(FileEdit {
                path: change.path.clone(),
                before: today.unwrap_or_default(),
                after,
            }),
            None => obstacles.push(change.path.as_str()),
        }
    }
    let invalid = if !obstacles.is_empty() {
        Some(format!(
            "the revert no longer applies: the fixed lines have changed in {}",
            obstacles.join(", ")
        ))
    } else {
        edits.is_empty().then(|| {
            "the revert no longer applies: today's code does not contain the fix".to_owned()
        })
    };
    if invalid.is_some() {
        let path = obstacles.first().map_or(first.path.clone(), |&path| path.to_owned());
        let text = super::read_source(root, &path).unwrap_or_default();
        edits = vec![FileEdit { path, before: text.clone(), after: text }];
    }

    let FileEdit { path, before, after } = edits.remove(0);
    let (span, replacement) = difference(&before, &after);
    let expectation = Expectation {
        description: Some(format!("Undoes {}: {}", commit.short_id(), commit.subject)),
        invalid,
        other_edits: edits,
        ..Expectation::default()
    };
    let mutant = Mutant {
        id: format!("revert-{}", commit.short_id()),
        kind: Kind::Security,
        location: LineIndex::new(&before).location(span),
        mutation: Mutation {
            span,
            replacement,
            operator: incisor_model::REVERT_OPERATOR,
            item: String::new(),
            ignored: None,
        },
        expectation: Some(Box::new(expectation)),
    };
    Ok(super::source_file(&path, before, vec![mutant]))
}

/// Today's text without the change from `unfixed` to `fixed`; `None` if that cannot be told.
fn undo(
    root: &Path,
    today: Option<&str>,
    fixed: Option<&str>,
    unfixed: &str,
) -> Result<Option<String>> {
    let (Some(today), Some(fixed)) = (today, fixed) else {
        return Ok((today.is_none() && fixed.is_none()).then(|| unfixed.to_owned()));
    };
    // Git may store LF for a file that is checked out with CRLF.
    let like_today = |text: &str| match (today.contains("\r\n"), fixed.contains("\r\n")) {
        (true, false) => text.replace("\r\n", "\n").replace('\n', "\r\n"),
        (false, true) => text.replace("\r\n", "\n"),
        _ => text.to_owned(),
    };
    history::merge(root, &like_today(fixed), today, &like_today(unfixed))
}

/// The fewest whole lines of `before` to replace, and with what, to get `after`.
fn difference(before: &str, after: &str) -> (Span, String) {
    fn shared<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
    }
    if before == after {
        return (Span::new(0, 0), String::new());
    }
    let head = shared(before.split_inclusive('\n').zip(after.split_inclusive('\n')));
    let (old, new) = (&before[head..], &after[head..]);
    let tail = shared(old.split_inclusive('\n').rev().zip(new.split_inclusive('\n').rev()));
    let ends_both =
        |ending: &&str| [old, new].iter().all(|text| text[..text.len() - tail].ends_with(ending));
    let tail = tail + ["\r\n", "\n"].into_iter().find(ends_both).map_or(0, str::len);
    (Span::new(head as u32, (before.len() - tail) as u32), new[..new.len() - tail].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splicing_the_difference_gives_the_other_text() {
        let texts = ["", "a", "a\n", "a\na\n", "a\nb\na\n", "b\na", "é\r\nb\r\n"];
        for (before, after) in texts.iter().flat_map(|a| texts.iter().map(move |b| (a, b))) {
            let (span, replacement) = difference(before, after);
            assert_eq!(span.splice(before, &replacement), *after);
        }
        assert_eq!(difference("a\nb\nc\n", "a\nx\nc\n"), (Span::new(2, 3), "x".into()));
    }
}
