//! Puts each mutation beside the original code, as one arm of a `match` on its switch.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use incisor_model::{Act, Clue, Mutation, Span, Switch};
use proc_macro2::TokenStream;
use syn::parse::Parser;
use syn::{BinOp, Block, Expr, Stmt};

use super::infection::{Check, Infection};
use super::operators::STATEMENTS;
use super::parse;
use super::sites::{Form, Site, Sites};
use crate::layers::{Layer, assemble};
use crate::{ParseError, nesting};

const CONSTANT: &str = "it is outside any function, or the compiler evaluates it";
const OPAQUE: &str = "its function returns `impl Trait`, which cannot have two types";
const NO_FIT: &str = "no switch fits around it";
const TOO_LARGE: &str = "its switch would repeat too much code";

/// Bytes of repeated code that one switch may hold.
const MOST_REPEATED: usize = 512 << 10;
/// Opens the comments by which branches and functions are found again in the result.
const MARK: &str = "/*\u{e000}";

/// The `fn(&[u32]) -> usize` that switches call. It is given switches, and returns the position of
/// the active one, counted from 1, or else 0.
#[derive(Clone, Copy)]
pub struct Runtime<'a> {
    pub path: &'a str,
    /// Only then can a `const fn` hold switches.
    pub is_const: bool,
    /// The module with the functions of the infection check.
    pub taps: Option<&'a str>,
}

pub struct Switched {
    pub text: String,
    pub unplaced: Vec<(Switch, &'static str)>,
    pub branches: Vec<Branch>,
    pub clues: Vec<(Switch, Clue)>,
    pub checks: Vec<Check>,
}

/// Where a mutation is in the switched text.
#[derive(Debug, Clone, Copy)]
pub struct Branch {
    pub switch: Switch,
    pub span: Span,
    /// The function that holds it.
    pub function: Span,
    /// The branch is a whole function body, which the compiler sees just as in the plain edit.
    pub is_body: bool,
    pub is_in_const_fn: bool,
}

/// The mutations named in `widened` get a copy of their function's whole body. Lines keep their
/// numbers.
pub fn switch(
    text: &str,
    mutations: &[(Switch, &Mutation)],
    widened: &[Switch],
    runtime: Runtime<'_>,
) -> Result<Switched, ParseError> {
    nesting::with_room_for(text, || place(text, mutations, widened, runtime))
}

pub(super) fn place(
    text: &str,
    mutations: &[(Switch, &Mutation)],
    widened: &[Switch],
    runtime: Runtime<'_>,
) -> Result<Switched, ParseError> {
    let mut sites = Sites::of(&parse::file(text)?.1, runtime.is_const);
    let Runtime { path: runtime, taps, .. } = runtime;
    let mut infection = Infection::default();
    sites.all.sort_by_key(|site| (site.span.start, Reverse(site.span.end), site.form));
    // Nothing may come before an inner attribute.
    sites.loops.retain(|(brace, _)| !text[brace.end as usize..].trim_start().starts_with("#!"));
    sites.loops.sort_by_key(|(brace, _)| brace.start);
    // Each turn of a loop counts towards the hit limit, also where the loop asks no switch.
    let step = format!("{runtime}(&[]);");
    let mut unplaced = Vec::new();
    let mut chosen = BTreeMap::<usize, Vec<(Switch, String)>>::new();
    for &(switch, mutation) in mutations {
        match choose(text, &sites, mutation, widened.contains(&switch), &step) {
            Ok((at, code)) => {
                let versions = chosen.entry(at).or_default();
                if (versions.len() + 1) * code.len() > MOST_REPEATED {
                    unplaced.push((switch, TOO_LARGE));
                } else {
                    versions.push((switch, code));
                    // A tap that the compiler refuses widens its switch, and so goes away.
                    if taps.is_some() && !widened.contains(&switch) {
                        infection.add(text, &sites.tests, switch, mutation);
                    }
                    if sites.all[at].span == mutation.span
                        && STATEMENTS.contains(&mutation.operator)
                    {
                        let certain = Some(Act::Skips);
                        infection.clues.push((switch, Clue { certain, ..Clue::default() }));
                    }
                }
            }
            Err(reason) => unplaced.push((switch, reason)),
        }
    }
    chosen.retain(|_, versions| !versions.is_empty());

    let wrap = |span, before, after| Layer { span, before, after, replaces: false };
    let mut layers = Vec::new();
    for (at, function) in sites.functions.iter().enumerate() {
        let mark = format!("{MARK}f{at}*/");
        // The space keeps a mark apart from a `/` before it.
        layers.push(wrap(function.span, format!(" {mark}"), mark));
    }
    layers.extend(chosen.iter().map(|(&at, versions)| layer(sites.all[at], versions, runtime)));
    layers.extend(infection.layers(taps.unwrap_or_default()));
    // The compiler limits the steps of what it evaluates, so such loops are left as they are.
    let switched: BTreeSet<usize> = chosen.keys().map(|&at| sites.all[at].function).collect();
    for &(brace, function) in &sites.loops {
        if !sites.functions[function].is_const || switched.contains(&function) {
            layers.push(wrap(brace, String::new(), step.clone()));
        }
    }
    let text = assemble(text, layers);

    let marked = marked_spans(&text);
    let branches = chosen.iter().flat_map(|(&at, versions)| {
        let (site, marked) = (sites.all[at], &marked);
        let is_in_const_fn = sites.functions[site.function].is_const;
        versions.iter().map(move |&(switch, _)| Branch {
            switch,
            span: marked[format!("s{switch}").as_str()],
            function: marked[format!("f{}", site.function).as_str()],
            is_body: site.form == Form::Body,
            is_in_const_fn,
        })
    });
    let Infection { clues, checks, .. } = infection;
    Ok(Switched { branches: branches.collect(), text, unplaced, clues, checks })
}

/// The innermost site that can hold the mutation, and its code with the edit made.
fn choose(
    text: &str,
    sites: &Sites,
    mutation: &Mutation,
    widened: bool,
    step: &str,
) -> Result<(usize, String), &'static str> {
    let mut reason = CONSTANT;
    let around =
        sites.all.iter().enumerate().rev().filter(|(_, it)| it.span.contains(mutation.span));
    for (at, site) in around {
        reason = NO_FIT;
        let function = &sites.functions[site.function];
        if site.form == Form::Body && function.opaque {
            return Err(OPAQUE);
        }
        let wide = widened || function.statements == Some(mutation.span);
        // An attribute may remove the code, and then has to remove the switch with it.
        let has_attribute = text[site.span.range()].starts_with(['#', '/']);
        if (wide && site.form != Form::Body)
            || (has_attribute && !matches!(site.form, Form::Arm(_)))
        {
            continue;
        }
        let before = with_steps(text, Span::new(site.span.start, mutation.span.start), sites, step);
        let after = with_steps(text, Span::new(mutation.span.end, site.span.end), sites, step);
        let edited = (before + &mutation.replacement + &after).parse::<TokenStream>();
        if let Some(code) = edited.ok().filter(|code| fits(site.form, code.clone())) {
            return Ok((at, code.to_string()));
        }
    }
    Err(reason)
}

fn with_steps(text: &str, part: Span, sites: &Sites, step: &str) -> String {
    let mut code = text[part.range()].to_owned();
    for (brace, _) in sites.loops.iter().rev().filter(|&&(brace, _)| part.contains(brace)) {
        code.insert_str((brace.end - part.start) as usize, step);
    }
    code
}

/// Whether the edited code is still one construct of this form, as its surroundings would read it.
fn fits(form: Form, code: TokenStream) -> bool {
    match form {
        Form::Body | Form::Block => syn::parse2::<Block>(code).is_ok(),
        Form::Arm(_) => code.is_empty(),
        Form::Tail => Block::parse_within.parse2(code).is_ok(),
        Form::Statement => Block::parse_within
            .parse2(code)
            .is_ok_and(|all| all.iter().all(|it| matches!(it, Stmt::Expr(..)))),
        Form::Expression => syn::parse2(code).is_ok_and(|it| !parse::binds(&it)),
        Form::Operand => syn::parse2(code).is_ok_and(|it| binds_tightly(&it)),
    }
}

fn binds_tightly(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(it) => !matches!(it.op, BinOp::And(_) | BinOp::Or(_)),
        Expr::Assign(_) | Expr::Break(_) | Expr::Closure(_) => false,
        Expr::Let(_) | Expr::Range(_) | Expr::Return(_) => false,
        _ => true,
    }
}

/// The original comes first, so that it sets the type and errors point at the mutant.
fn layer(site: Site, versions: &[(Switch, String)], runtime: &str) -> Layer {
    let switches: Vec<String> = versions.iter().map(|(switch, _)| switch.to_string()).collect();
    let ask = format!("{runtime}(&[{}])", switches.join(","));
    let marked =
        |switch: &Switch, code: &str| format!(" {MARK}s{switch}*/{code} {MARK}s{switch}*/");
    let ((start, end), (open, close)) = match site.form {
        Form::Arm(pattern_end) => {
            let marks: String = versions.iter().map(|(switch, _)| marked(switch, "")).collect();
            let span = Span::new(site.span.start, pattern_end);
            let after = format!(" if {ask} == 0{marks}");
            return Layer { span, before: String::new(), after, replaces: false };
        }
        Form::Body | Form::Block => (("{", "}"), ("", "")),
        Form::Statement => ((" ", ";"), ("{", "}")),
        Form::Tail => ((" ", ""), ("{", "}")),
        Form::Expression => ((" ", ""), ("(", ")")),
        Form::Operand => (("(", ")"), ("(", ")")),
    };
    let arm = |(at, (switch, code)): (usize, &(Switch, String))| {
        let pattern = if at + 1 == versions.len() { "_".into() } else { (at + 1).to_string() };
        format!(", {pattern} =>{}", marked(switch, &format!("{open}{code}{close}")))
    };
    let arms: String = versions.iter().enumerate().map(arm).collect();
    Layer {
        span: site.span,
        before: format!("{start}match {ask} {{ 0 => {open}"),
        after: format!("{close}{arms} }}{end}"),
        replaces: false,
    }
}

/// From the first of each pair of marks to the second.
fn marked_spans(text: &str) -> BTreeMap<&str, Span> {
    let mut spans = BTreeMap::new();
    for (at, _) in text.match_indices(MARK) {
        let name = text[at + MARK.len()..].split('*').next().unwrap_or_default();
        spans.entry(name).or_insert(Span::new(at as u32, at as u32)).end = at as u32;
    }
    spans
}
