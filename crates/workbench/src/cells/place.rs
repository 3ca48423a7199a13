//! From the hunks of a fix to the lines of the defect, and the name of what holds them.

use std::sync::LazyLock;

use incisor_host::objects::Hunk;
use incisor_project::Graph;
use regex::Regex;

use super::Lines;

/// For the languages that have no outline.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:fn|func|function|def|sub)\s+(?:\([^)]*\)\s*)?([A-Za-z_]\w*)")
        .expect("the tests compile this pattern")
});

/// The lines that a fix replaced, and those that replaced them. Where a side has none, the next
/// line of code stands for the place. Changes to comments and blank lines alone are left out.
pub fn changed(hunks: &[Hunk], before: &str, after: &str) -> (Vec<Lines>, Vec<Lines>) {
    let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let both = |hunk: &Hunk| {
        let (old, new) = (code_in(&before, hunk.old), code_in(&after, hunk.new));
        old.or(new)?;
        let old = old.unwrap_or_else(|| beside(&before, hunk.old));
        Some((old, new.unwrap_or_else(|| beside(&after, hunk.new))))
    };
    let (old, new) = hunks.iter().filter_map(both).unzip();
    (merged(old), merged(new))
}

fn is_code(text: &[&str], line: u32) -> bool {
    let Some(line) = text.get(line as usize - 1).map(|it| it.trim()) else { return false };
    let is_comment = ["//", "* ", "# "].iter().any(|it| line.starts_with(it))
        || line.starts_with("/*") && line.split_once("*/").is_none_or(|it| it.1.is_empty());
    !is_comment && !["", "*", "*/", "#"].contains(&line)
}

fn code_in(text: &[&str], (first, count): (u32, u32)) -> Option<Lines> {
    let mut code = (first..first + count).filter(|&line| is_code(text, line));
    let first = code.next()?;
    Some((first, code.next_back().unwrap_or(first)))
}

fn beside(text: &[&str], (first, count): (u32, u32)) -> Lines {
    let next = first + count.max(1);
    let mut near = (next..=text.len() as u32).chain((1..next).rev());
    let line = near.find(|&line| is_code(text, line)).unwrap_or(1);
    (line, line)
}

/// Where lines are after the fix. One that was replaced becomes what replaced it.
pub fn moved(hunks: &[Hunk], (first, last): Lines) -> Lines {
    let span = |line: u32| {
        let start = |(first, count): (u32, u32)| first + u32::from(count == 0);
        let Some(hunk) = hunks.iter().rfind(|it| start(it.old) <= line) else {
            return (line, line);
        };
        let [old_end, new_end] = [hunk.old, hunk.new].map(|it| start(it) + it.1);
        match line.checked_sub(old_end) {
            Some(past) => (new_end + past, new_end + past),
            None => (hunk.new.0.max(1), (new_end - 1).max(1)),
        }
    };
    (span(first).0, span(last).1.max(span(first).0))
}

/// In order, with none overlapping or touching.
pub fn merged(mut all: Vec<Lines>) -> Vec<Lines> {
    all.sort_unstable();
    all.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1.saturating_add(1);
        if touches {
            kept.1 = kept.1.max(next.1);
        }
        touches
    });
    all
}

pub fn overlap(a: Lines, b: Lines) -> bool {
    a.0 <= b.1 && b.0 <= a.1
}

/// The line that best stands for the defect: one in a function comes before an import or a
/// constant, and one that was replaced before the neighbour of an addition.
pub fn chief(graph: &Graph, file: &str, lines: &[Lines], hunks: &[Hunk]) -> u32 {
    let is_replaced = |line| hunks.iter().any(|it| (it.old.0..it.old.0 + it.old.1).contains(&line));
    let rank = |&line: &u32| (!is_in_function(graph, file, (line, line)), !is_replaced(line));
    lines.iter().map(|it| it.0).min_by_key(rank).unwrap_or(0)
}

pub fn is_in_function(graph: &Graph, file: &str, lines: Lines) -> bool {
    let module = graph.outline(file);
    module.is_some_and(|it| it.functions.iter().skip(1).any(|it| overlap(it.lines, lines)))
}

/// Where nothing named holds the line, its own text.
pub fn symbol(graph: &Graph, file: &str, text: &str, line: u32) -> String {
    let above: Vec<&str> = text.lines().take(line as usize).collect();
    // A function that is the module's export has no name in the outline but the export's.
    let module = graph.outline(file);
    let mut functions = module.into_iter().flat_map(|it| &it.functions);
    let export = functions.find(|it| is_export(&it.name) && overlap(it.lines, (line, line)));
    let head = export.and_then(|it| above.get(it.lines.0 as usize - 1));
    let declared = || {
        let mut lines = head.into_iter().chain(above.iter().rev().filter(|_| module.is_none()));
        lines.find_map(|it| Some(DECLARATION.captures(it)?[1].to_owned()))
    };
    let own = || above.last().map_or(file, |it| it.trim()).chars().take(80).collect();
    let named = graph.enclosing(file, line).map(|it| it.trim_end_matches('.').to_owned());
    named.filter(|it| !is_export(it)).or_else(declared).unwrap_or_else(own)
}

fn is_export(name: &str) -> bool {
    matches!(name, "exports" | "default")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_followed_through_additions_replacements_and_removals() {
        let hunks = [((1, 0), (2, 2)), ((4, 1), (6, 3)), ((7, 2), (10, 0))];
        let hunks = hunks.map(|(old, new)| Hunk { old, new });
        let after = [1, 2, 4, 5, 7, 9].map(|line| moved(&hunks, (line, line)));
        assert_eq!(after, [(1, 1), (4, 4), (6, 8), (9, 9), (10, 10), (11, 11)]);
    }

    #[test]
    fn an_added_guard_points_at_the_code_it_guards_and_a_comment_at_nothing() {
        let hunks = [((1, 1), (1, 1)), ((2, 0), (3, 1))].map(|(old, new)| Hunk { old, new });
        let found = changed(&hunks, "// a\nb\n\nrun()", "// c\nb\nguard()\n\nrun()");
        assert_eq!(found, (vec![(4, 4)], vec![(3, 3)]));
    }
}
