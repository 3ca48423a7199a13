//! Writes the switches that the placers chose into the text.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use incisor_model::{Clue, Mutation, Span, Switch};
use oxc_allocator::Allocator;

use super::infection::{self, Infection};
use super::placers::{Form, Placement, Placer};
use super::tree::Tree;
use super::{Framework, Script, parse, seams};
use crate::edit::Edit;
use crate::endless::{Counted, counted_loops};
use crate::layers::{self, Layer};
use crate::{Instrumented, ParseError};

/// Edited copies may add up to this many times the file's size, plus the allowance. Only very
/// long chains of operators and huge patterns get there.
const MOST_GROWTH: usize = 16;
const ALLOWANCE: usize = 256 << 10;
/// The function that answers a switch.
pub const PROBE: &str = "__incisor";
const LAP: &str = "__incisor_lap";

type Placed<'a> = (Switch, Placement<'a>);

pub fn instrument(
    path: &str,
    text: &str,
    mutations: &[(Switch, &Mutation)],
    runtime: &str,
) -> Result<Instrumented, ParseError> {
    let edited: Vec<Span> = mutations.iter().map(|(_, it)| it.span).collect();
    let loops = counted_loops(path, text, &edited);
    if mutations.is_empty() && loops.is_empty() {
        return Ok(Instrumented { text: text.into(), ..Instrumented::default() });
    }
    let counters = loops.iter().map(|it| lap_counter(path, it)).collect();
    let script = Script::of_file(path, text);
    let mut done = switch_with(script, mutations, counters, script.framework == Framework::None)?;
    if done.unplaced.len() < mutations.len() || !loops.is_empty() {
        append_runtime(&mut done.text, runtime);
    }
    Ok(done)
}

pub fn append_runtime(code: &mut String, runtime: &str) {
    code.extend(["\n;\n", runtime, "\n"]);
}

/// The switches alone, without the code that answers them.
pub fn switch_script(
    script: Script,
    mutations: &[(Switch, &Mutation)],
) -> Result<Instrumented, ParseError> {
    switch_with(script, mutations, Vec::new(), false)
}

/// A component's compiler would take what the infection check reads for a dependency.
fn switch_with(
    script: Script,
    mutations: &[(Switch, &Mutation)],
    mut layers: Vec<Layer>,
    checks_infection: bool,
) -> Result<Instrumented, ParseError> {
    let (allocator, text) = (Allocator::default(), script.text);
    let tree = parse::script(&allocator, script)?;
    let mut placer = Placer::new(&tree, script.framework);
    let (mut placed, mut unplaced) = (Vec::new(), Vec::new());
    for &(switch, mutation) in mutations {
        let edit = Edit::of(mutation, text).ok_or("the edit changes nothing in this text");
        match edit.and_then(|edit| placer.place(edit)) {
            Ok(placement) => placed.push((switch, placement)),
            Err(reason) => unplaced.push((switch, reason)),
        }
    }
    for (switch, _) in take_oversized(&mut placed, text.len() * MOST_GROWTH + ALLOWANCE) {
        unplaced.push((switch, "switching it would copy too much code"));
    }
    let broken = unloadable(&tree, &placed, &OnceCell::new());
    placed.retain(|(switch, _)| !broken.contains(switch));
    unplaced.extend(broken.into_iter().map(|it| (it, "with its switch the file would not load")));
    unplaced.sort_unstable();

    let mut infection = Infection::default();
    if checks_infection && !placed.is_empty() {
        infection = Infection::prepare(&tree, &placed);
    } else {
        let clue = |it| Clue { certain: infection::act(it), ..Clue::default() };
        infection.clues.extend(placed.iter().map(|(switch, it)| (*switch, clue(it))));
    }
    layers.extend(layers_for(&placed, &infection));
    let mut output = layers::assemble(text, layers);
    let is_template = matches!(script.framework, Framework::Template(_));
    if tree.program.source_type.is_typescript() && !is_template {
        switch_off_type_checks(&mut output, &tree);
    }
    Ok(Instrumented { text: output, unplaced, clues: infection.clues, checks: infection.checks })
}

fn take_oversized<'a>(placed: &mut Vec<Placed<'a>>, budget: usize) -> Vec<Placed<'a>> {
    placed.sort_by_key(|(_, placement)| placement.edited.len());
    let mut spent = 0;
    let is_affordable = |(_, placement): &&Placed| {
        spent += placement.edited.len();
        spent <= budget
    };
    let affordable = placed.iter().take_while(is_affordable).count();
    placed.split_off(affordable)
}

/// Finds, by halving, the switches that add an error to the file. One invalid pattern or stray
/// `break` in a branch that is off would otherwise take every other mutant down with it.
fn unloadable(tree: &Tree, placed: &[Placed], original_errors: &OnceCell<usize>) -> Vec<Switch> {
    if placed.is_empty() {
        return Vec::new();
    }
    let count = |text: &str| parse::count_errors(text, tree.program.source_type);
    let errors = count(&layers::assemble(tree.text, layers_for(placed, &Infection::default())));
    if errors == 0 || errors <= *original_errors.get_or_init(|| count(tree.text)) {
        return Vec::new();
    }
    if let [(switch, _)] = placed {
        return vec![*switch];
    }
    let halves = placed.chunks(placed.len().div_ceil(2));
    halves.flat_map(|half| unloadable(tree, half, original_errors)).collect()
}

fn layers_for(placed: &[Placed], infection: &Infection) -> Vec<Layer> {
    let mut sites: BTreeMap<(Form, Span), Vec<&Placed>> = BTreeMap::new();
    let mut semicolons = BTreeSet::new();
    for entry @ (_, placement) in placed {
        sites.entry((placement.form, placement.span)).or_default().push(entry);
        if placement.form == Form::Expression {
            // The new parentheses must not join a neighbouring line into a call.
            semicolons.extend(seams::exposed_start(placement.host).map(|it| (it.span(), ";", "")));
            semicolons.extend(seams::exposed_end(placement.host).map(|it| (it.span(), "", ";")));
        }
    }
    let (outer, inner): (Vec<_>, Vec<_>) =
        sites.into_iter().partition(|((form, _), _)| *form < Form::Expression);
    let switch = |((form, span), choices): (_, Vec<_>)| {
        let look = infection.looks.get(&(form, span)).map_or("", String::as_str);
        switch_layer(form, span, &choices, look)
    };
    let semicolon = |(span, before, after): (Span, &str, &str)| Layer {
        span,
        before: before.into(),
        after: after.into(),
        replaces: false,
    };
    let outer = outer.into_iter().map(switch).chain(semicolons.into_iter().map(semicolon));
    let inner = inner.into_iter().map(switch).chain(infection.value_taps());
    outer.chain(infection.operand_taps()).chain(inner).collect()
}

fn switch_layer(form: Form, span: Span, choices: &[&Placed], look: &str) -> Layer {
    let choice = |(switch, Placement { edited, .. }): &&Placed| match form {
        Form::EarlyReturn => format!("if ({PROBE}({switch})) return; "),
        Form::Statements => format!("if ({PROBE}({switch})) {{{edited}}} else "),
        Form::Expression => format!("{PROBE}({switch}) ? ({edited}) : "),
        Form::Property => format!("{PROBE}({switch}) ? \"{edited}\" : "),
    };
    let tests: String = choices.iter().map(choice).collect();
    let (before, after) = match form {
        Form::EarlyReturn => (tests, ""),
        Form::Statements => (tests + "{", "}"),
        Form::Expression => (format!("({tests}({look}"), "))"),
        Form::Property if look.is_empty() => {
            (format!("[{tests}\"{}\"", choices[0].1.host.text()), "]")
        }
        Form::Property => (format!("[{tests}({look}\"{}\")", choices[0].1.host.text()), "]"),
    };
    Layer { span, before, after: after.into(), replaces: form == Form::Property }
}

/// Counts once the test has held, and tells its values if asked to. A function that was rebuilt
/// from its text has no counter to call.
fn lap_counter(path: &str, Counted { at, test, names }: &Counted) -> Layer {
    let value = |name: &String| format!("{name}: typeof {name} != \"undefined\" && {name}");
    let values = names.iter().map(value).collect::<Vec<_>>().join(", ");
    let escaped: String = path.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
    let after = format!(
        ") && (typeof {LAP} == \"function\" && {LAP}({at}) && {LAP}({at}, \"{escaped}\", {{{values}}}), true)"
    );
    Layer { span: *test, before: "(".into(), after, replaces: false }
}

/// Switches widen types, in this file and in those that import it. Pragmas and triple-slash
/// directives still count below another comment.
fn switch_off_type_checks(output: &mut String, tree: &Tree) {
    match &tree.program.hashbang {
        Some(shebang) => output.insert_str(shebang.span.end as usize, "\n// @ts-nocheck"),
        None => {
            let mark = if tree.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
            output.insert_str(mark, "// @ts-nocheck\n");
        }
    }
}
