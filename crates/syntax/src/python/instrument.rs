//! Writes the switches that the placer chose into the text.

use std::collections::{BTreeMap, HashMap};

use incisor_model::{Mutation, Span, Switch};

use super::contrast;
use super::defaults::DefaultValue;
use super::placer::{Form, Placement, Placer};
use super::statements::{indentation, indented, is_preamble, later_lines};
use super::tree::{self, Tree};
use crate::edit::Edit;
use crate::endless::{Counted, counted_loops};
use crate::layers::{self, Layer};
use crate::{Instrumented, ParseError};

/// Edited copies may add up to this many times the file's size, plus the allowance.
const MOST_GROWTH: usize = 16;
const ALLOWANCE: usize = 256 << 10;
/// A builtin, so that no module gains a name. Classes do not mangle names of this shape.
const PROBE: &str = "__incisor__";
/// Asks for a default value's switch, and says enough of it that it can be swapped in later.
const DEFAULT_PROBE: &str = "__incisor_default__";
/// Takes a site's first switch and the original's value, and returns that value.
const SEE: &str = "__incisor_see__";
const LAP: &str = "__incisor_lap__";

type Sites = BTreeMap<(Form, Span), Vec<(Switch, String)>>;

/// `runtime` is one line of simple statements, which makes sure that the probe exists.
pub fn instrument(
    path: &str,
    text: &str,
    mutations: &[(Switch, &Mutation)],
    runtime: &str,
) -> Result<Instrumented, ParseError> {
    let parsed = tree::parse(text)?;
    let tree = Tree::new(text, &parsed);
    let mut placer = Placer::new(&tree);
    let (mut sites, mut unplaced) = (Sites::new(), Vec::new());
    let mut defaults = BTreeMap::new();
    let (mut clues, mut checks) = (Vec::new(), Vec::new());
    // By the span of an expression: its tap's number, and whether only its truth is used.
    let mut taps: HashMap<Span, (Switch, bool)> = HashMap::new();
    let mut budget = text.len() * MOST_GROWTH + ALLOWANCE;
    for &(switch, mutation) in mutations {
        let edit = Edit::of(mutation, text).ok_or("the edit changes nothing in this text");
        match edit.and_then(|edit| placer.place(edit)) {
            Err(reason) => unplaced.push((switch, reason)),
            Ok(it) if it.edited.len() > budget => {
                unplaced.push((switch, "switching it would copy too much code"));
            }
            Ok(it) if it.form == Form::Statements && crosses(it.span, &sites) => {
                unplaced.push((switch, "it overlaps the switch of another mutant"));
            }
            Ok(placement) => {
                defaults.extend(DefaultValue::of(&tree, &placement).map(|it| (switch, it)));
                let (clue, mut check) = contrast::of(switch, &tree, &placement);
                if let Some(check) = check.as_mut().filter(|it| !it["constant"].is_null()) {
                    let is_tested = check["levels"][0][2] == true;
                    check["tap"] =
                        taps.entry(placement.span).or_insert((switch, is_tested)).0.into();
                }
                clues.push((switch, clue));
                checks.extend(check);
                let Placement { form, span, edited } = placement;
                budget -= edited.len();
                sites.entry((form, span)).or_default().push((switch, edited));
            }
        }
    }
    let mut insertions: HashMap<u32, String> = HashMap::new();
    let edited: Vec<Span> = mutations.iter().map(|(_, it)| it.span).collect();
    let loops = counted_loops(path, text, &edited);
    let is_changed = !(sites.is_empty() && loops.is_empty());
    let first = tree.root().children().find(|&it| !is_preamble(it)).filter(|_| is_changed);
    if let Some(start) = first.map(|it| it.span().start) {
        let separator = if tree.opens_line(start) { "\n" } else { "; " };
        insertions.insert(start, [runtime, separator].concat());
    }
    let blocks: Vec<Span> = blocks(&sites).collect();
    for start in blocks.iter().flat_map(|&block| later_lines(&tree, block)) {
        insertions.entry(start).or_default().push(' ');
    }
    for (switch, DefaultValue { entry, .. }) in &defaults {
        let extra =
            " ".repeat(blocks.iter().filter(|it| it.start < *entry && *entry < it.end).count());
        let ask = format!("{PROBE}({switch})\n{}{extra}", tree.indentation(*entry));
        insertions.entry(*entry).or_default().push_str(&ask);
    }
    let switches = sites.iter().map(|(&(form, span), choices)| {
        // Testing a value outside the call would ask it for its truth a second time.
        let (see, seen) = match taps.get(&span) {
            Some((tap, true)) => (format!("{SEE}({tap}, True if "), " else False)"),
            Some((tap, false)) => (format!("{SEE}({tap}, "), ")"),
            None => (String::new(), ""),
        };
        let before = match form {
            Form::Statements => branches(&tree, span, choices, &blocks),
            Form::Guard => format!(" if not ({})", any_of(choices)),
            Form::Expression => {
                let choice = |(switch, edited): &_| match defaults.get(switch) {
                    Some(DefaultValue { function, parameter, .. }) => format!(
                        "({edited}) if {DEFAULT_PROBE}({switch}, '{function}', '{parameter}', {edited}) else "
                    ),
                    None => format!("({edited}) if {PROBE}({switch}) else "),
                };
                format!("({}{see}(", choices.iter().map(choice).collect::<String>())
            }
        };
        let after = if form == Form::Expression { format!("){seen})") } else { String::new() };
        Layer { span, before, after, replaces: false }
    });
    let layers = loops.iter().map(|it| lap_counter(path, it)).chain(switches);
    Ok(Instrumented { text: assemble(text, insertions, layers.collect()), unplaced, clues, checks })
}

/// Counts once the test has held.
fn lap_counter(path: &str, Counted { at, test, names }: &Counted) -> Layer {
    let escape = |text: &str| -> String {
        text.chars().map(|it| format!("\\U{:08x}", u32::from(it))).collect()
    };
    let names = escape(&Vec::from_iter(names.iter().map(String::as_str)).join(" "));
    let after = format!(") and {LAP}('{}', {at}, '{names}')", escape(path));
    Layer { span: *test, before: "(".into(), after, replaces: false }
}

fn blocks(sites: &Sites) -> impl Iterator<Item = Span> {
    sites.keys().take_while(|(form, _)| *form == Form::Statements).map(|&(_, span)| span)
}

fn crosses(span: Span, sites: &Sites) -> bool {
    blocks(sites).any(|other| layers::cross(span, other))
}

fn any_of(choices: &[(Switch, String)]) -> String {
    let asks: Vec<_> = choices.iter().map(|(switch, _)| format!("{PROBE}({switch})")).collect();
    asks.join(" or ")
}

/// All of an `if` but the body of its `else`. Each such `if` indents what it holds by one space.
fn branches(tree: &Tree, span: Span, choices: &[(Switch, String)], blocks: &[Span]) -> String {
    let own = indentation(tree, span.start);
    let depth = blocks.iter().filter(|block| block.contains(span)).count();
    let extra = " ".repeat(depth);
    let (outer, inner) = (format!("\n{own}{}", &extra[1..]), format!("\n{own}{extra}"));
    let is_on_header = !tree.opens_line(span.start)
        && !blocks.iter().any(|block| block.start == span.start && block.end > span.end);
    let mut code = if is_on_header { outer.clone() } else { String::new() };
    for (at, (switch, edited)) in choices.iter().enumerate() {
        let keyword = if at == 0 { "if" } else { "elif" };
        let edited = indented(edited, &own, &extra);
        code += &format!("{keyword} {PROBE}({switch}):{inner}{edited}{outer}");
    }
    code + "else:" + &inner
}

/// An insertion goes before every switch that starts at its place.
fn assemble(text: &str, insertions: HashMap<u32, String>, mut switches: Vec<Layer>) -> String {
    let mut ends: HashMap<u32, u32> = HashMap::new();
    for Layer { span, .. } in &switches {
        let end = ends.entry(span.start).or_default();
        *end = span.end.max(*end);
    }
    let layer = |(start, before)| Layer {
        span: Span::new(start, ends.get(&start).copied().unwrap_or(start)),
        before,
        after: String::new(),
        replaces: false,
    };
    let mut all: Vec<Layer> = insertions.into_iter().map(layer).collect();
    all.append(&mut switches);
    layers::assemble(text, all)
}
