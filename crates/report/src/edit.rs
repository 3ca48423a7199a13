//! A mutant as a patch.

use incisor_model::{Error, LineIndex, MutantResult, Result};

const CONTEXT: usize = 3;

/// A unified diff for `git apply` or `patch -p1` in the project's root.
///
/// It has no `diff --git` line. With one, git would look for the path at the top of the
/// repository, and silently skip it in a project that lies further down.
pub fn patch(path: &str, source: &str, mutant: &MutantResult) -> Result<String> {
    let span = LineIndex::new(source).span(mutant.location).ok_or_else(|| {
        let message = format!("the report places mutant {} outside {path}", mutant.id);
        Error::input(message, "The report is damaged. Run `incisor mutate` again.")
    })?;
    let others =
        mutant.other_edits.iter().map(|edit| file_patch(&edit.path, &edit.before, &edit.after));
    Ok(std::iter::once(file_patch(path, source, &span.splice(source, &mutant.replacement)))
        .chain(others)
        .collect())
}

fn file_patch(path: &str, source: &str, mutated: &str) -> String {
    let old: Vec<&str> = source.split_inclusive('\n').collect();
    let new: Vec<&str> = mutated.split_inclusive('\n').collect();
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let backwards = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = backwards.take_while(|(a, b)| a == b).count();

    let before = &old[head.saturating_sub(CONTEXT)..head];
    let (removed, added) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
    let after = &old[old.len() - tail..][..tail.min(CONTEXT)];
    let range = |changed: &[&str]| match before.len() + changed.len() + after.len() {
        0 => "0,0".to_owned(),
        length => format!("{},{length}", head - before.len() + 1),
    };

    let (from, to) = (file_name("a", path), file_name("b", path));
    let mut out = format!("--- {from}\n+++ {to}\n@@ -{} +{} @@\n", range(removed), range(added));
    for (sign, lines) in [(" ", before), ("-", removed), ("+", added), (" ", after)] {
        for line in lines {
            let end = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            out.extend([sign, line, end]);
        }
    }
    out
}

/// Git's spelling: odd bytes in octal within quotes, and a tab to end a name that has spaces.
fn file_name(side: &str, path: &str) -> String {
    let is_odd = |c: char| c.is_ascii_control() || c == '"' || c == '\\';
    if !path.contains(is_odd) {
        return format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" });
    }
    let spell = |c: char| if is_odd(c) { format!("\\{:03o}", c as u32) } else { c.to_string() };
    format!("\"{side}/{}\"", path.chars().map(spell).collect::<String>())
}
