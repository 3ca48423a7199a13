//! What each test and each call is worth: the kinds of injection that a value is safe from after it.

use incisor_syntax::outline::{Node, NodeId};
use rustc_hash::FxHashMap;

use crate::kind::{Kind, Kinds};
use crate::library::Effect;
use crate::network::{Call, CallId, Network, Slot, Thing, UNKNOWN};
use crate::pattern::{Letters, Pattern};
use crate::program::{Callee, Unit, Value};
use crate::ssa::{Anchors, Check, Definition, Test};

const MOST_DEPTH: usize = 200;
const PROTOTYPE: &str = "__proto__";
/// For each kind, the letters of which an attack needs one, and those whose removal or escape is
/// the usual defence.
const LETTERS: [(Kind, &str, &str); 9] = [
    (Kind::Command, ";|&$`", "';$"),
    (Kind::Code, "(`", "("),
    (Kind::Path, "/\\", "./"),
    (Kind::Sql, "'\" ", "'\"`"),
    (Kind::NoSql, "$", "$"),
    (Kind::Redirect, "/:", ":"),
    (Kind::Ssrf, "/:", ":"),
    (Kind::Pollution, "_", ""),
    (Kind::Xss, "<", "<"),
];

pub struct Guards<'g> {
    network: &'g Network<'g>,
    /// The project's own, by the ends of their dotted names.
    sanitisers: &'g [String],
    calls_by_result: FxHashMap<Value, CallId>,
    callees: FxHashMap<CallId, Vec<Callee>>,
    checks: FxHashMap<Value, Kinds>,
    passed: FxHashMap<Value, Kinds>,
    calls: Vec<Option<Kinds>>,
    names: FxHashMap<(&'g str, bool), Effect>,
    depth: usize,
}

impl<'g> Guards<'g> {
    pub fn new(network: &'g Network<'g>, sanitisers: &'g [String]) -> Self {
        let written = (0..).zip(&network.calls).filter(|(_, call)| !call.is_implied);
        let mut callees: FxHashMap<_, Vec<_>> = FxHashMap::default();
        network
            .links
            .iter()
            .for_each(|(call, callee)| callees.entry(*call).or_default().push(*callee));
        Self {
            network,
            sanitisers,
            calls_by_result: written.map(|(id, call)| (call.result, id)).collect(),
            callees,
            checks: FxHashMap::default(),
            passed: FxHashMap::default(),
            calls: vec![None; network.calls.len()],
            names: FxHashMap::default(),
            depth: 0,
        }
    }

    /// The test that a value has just passed.
    pub fn check(&self, value: Value) -> Option<(&'g Unit<'g>, &'g Check)> {
        let (unit, local) = self.network.program.locate(value)?;
        let Definition::Checked { check, .. } = unit.ssa.extra(local)?.definition else {
            return None;
        };
        Some((unit, &unit.ssa.checks[check as usize]))
    }

    pub fn of_check(&mut self, value: Value) -> Kinds {
        if let Some(known) = self.checks.get(&value) {
            return *known;
        }
        // What a helper that asks itself is worth, the second time round.
        self.checks.insert(value, Kinds::NONE);
        let kinds = self.check(value).map_or(Kinds::NONE, |(unit, check)| self.judge(unit, check));
        self.checks.insert(value, kinds);
        kinds
    }

    fn judge(&mut self, unit: &'g Unit<'g>, check: &Check) -> Kinds {
        let network = self.network;
        let Check { test, holds, via, .. } = *check;
        let texts = |node: NodeId| network.texts(unit.value(node));
        let only = |kind: Kind, holds: bool| Kinds::from(kind).when(holds);
        let addresses = Kinds::from(Kind::Redirect) | Kind::Ssrf.into();
        let listed = if via.is_host { addresses } else { Kinds::ALL.when(!via.is_piece) };
        match (test, holds) {
            (Test::Equals(other) | Test::Among(other), _) => {
                let (texts, name) = (texts(other), unit.module.last_name(other));
                let has = |text: &str| texts.iter().any(|it| it == text);
                listed.when(holds)
                    | only(Kind::Pollution, has(PROTOTYPE) || name == Some("prototype"))
                    | only(Kind::Path, has("..") && via.is_piece)
            }
            // An object that was passed in may be the untrusted one.
            (Test::KeyOf { object, .. }, true) => {
                let is_table = |thing: &Thing| matches!(thing, Thing::Object(_) | Thing::List(_));
                let is_ours = network.things(unit.value(object)).iter().any(is_table);
                listed.without(Kind::Pollution).when(is_ours && !is_parameter(unit, object))
            }
            (Test::Contains(_), true) => only(Kind::Path, via.is_normalised),
            (Test::Contains(part), false) => {
                let texts = texts(part);
                let has = |text: &str| texts.iter().any(|it| it.contains(text));
                let is_separator = matches!(unit.module.last_name(part), Some("sep"));
                only(Kind::Path, has("..") || is_separator || texts.iter().any(|it| it == "/"))
                    | only(Kind::Pollution, has(PROTOTYPE))
                    | only(Kind::Redirect, has("//"))
            }
            (Test::StartsWith { prefix, is_raw }, true) => {
                let texts = texts(prefix);
                let is_open = |text: &String| !text.contains(UNKNOWN) && !fixes_host(text);
                let is_folder = |text: &String| {
                    text.contains(UNKNOWN) || text.len() > 1 && text.starts_with('/')
                };
                addresses.when(!texts.iter().any(is_open))
                    | only(
                        Kind::Path,
                        !is_raw && (via.is_normalised || texts.iter().all(is_folder)),
                    )
            }
            (Test::StartsWith { prefix, .. }, false) => {
                let texts = texts(prefix);
                let has = |start: &str| texts.iter().any(|it| it.starts_with(start));
                only(Kind::Path, has(".."))
                    | only(Kind::Redirect, has("//"))
                    | only(Kind::Pollution, has("__"))
            }
            (Test::Matches { pattern, anchors }, _) => {
                self.matches(unit, pattern, anchors, holds)
                    & (listed | Kind::Path.into() | Kind::Pollution.into())
            }
            (Test::IsEmpty, _) => Kinds::ALL,
            (Test::IsShort, _) => Kind::Redos.into(),
            (Test::HasType(of), _) => {
                let name = network.text(unit.value(of)).or(unit.module.last_name(of));
                match (name.unwrap_or_default(), holds) {
                    (
                        "number" | "boolean" | "bigint" | "int" | "float" | "bool" | "undefined",
                        true,
                    ) => listed,
                    ("string" | "str", true) | ("object" | "dict", false) => Kind::NoSql.into(),
                    _ => Kinds::NONE,
                }
            }
            (Test::Each(callback), _) => self.of_callback(unit.value(callback), holds),
            (Test::Passes { call, position }, _) => {
                let answer = check.condition.1.map(|_| holds);
                let call = self.calls_by_result.get(&unit.place(call)).copied();
                call.map_or(Kinds::NONE, |call| self.passes(call, position, answer))
            }
            (Test::KeyOf { .. }, false) => Kinds::NONE,
        }
    }

    fn matches(&self, unit: &Unit, pattern: NodeId, anchors: Anchors, holds: bool) -> Kinds {
        let (value, is_python) = (unit.value(pattern), unit.module.is_python);
        let mut all = self.network.patterns(value, None);
        all.extend(self.network.texts(value).into_iter().map(|text| (text, String::new())));
        let worth = |(source, flags): &(String, String)| {
            let Some(pattern) = Pattern::parse(source, flags, anchors, is_python) else {
                return Kinds::NONE;
            };
            if !holds {
                return removing(source, pattern.caught());
            }
            let is_site = source.contains("\\.") && source.contains('/')
                || source.contains("(?!")
                || source.trim_start_matches(['^', '\\']).starts_with("/[");
            let addresses = Kinds::from_iter([Kind::Redirect, Kind::Ssrf]);
            let allowed = pattern.allowed().unwrap_or(Letters::of("").others());
            let excluded = LETTERS.iter().filter(|it| !allowed.meets(Letters::of(it.1)));
            addresses.when(is_site && pattern.is_held_at_start())
                | excluded.map(|it| it.0).collect()
        };
        // A pattern that cannot be seen is taken to do its job.
        all.iter()
            .map(worth)
            .reduce(|a, b| a & b)
            .unwrap_or(Kinds::ALL.without(Kind::Redos).when(holds))
    }

    /// With no answer, the call has only returned.
    fn passes(&mut self, id: CallId, position: Option<usize>, answer: Option<bool>) -> Kinds {
        let call = &self.network.calls[id as usize];
        let given = position.and_then(|at| call.arguments.get(at));
        let is_first =
            position.is_none_or(|at| at == 0) || given.is_some_and(|it| it.slot != Slot::Next);
        let known = self.effect(call).guards[usize::from(answer != Some(false))].when(is_first);
        let sides = [false, true].into_iter().filter(|side| answer.is_none_or(|it| it == *side));
        let callees = self.callees.get(&id).cloned().unwrap_or_default();
        let worth = |callee: Callee| {
            let routine = self.network.program.routine(callee);
            let at = match given?.slot {
                Slot::Named(name) => {
                    routine.filled().find(|at| routine.parameter_name(*at) == name)
                }
                _ => routine.filled().nth(position?),
            }?;
            sides.clone().map(|side| self.verdict(callee, at, side)).reduce(|a, b| a & b)
        };
        known | callees.into_iter().filter_map(worth).reduce(|a, b| a & b).unwrap_or_default()
    }

    fn of_callback(&mut self, callback: Value, answer: bool) -> Kinds {
        let all = self.network.functions(callback).map(|callee| self.verdict(callee, 0, answer));
        all.reduce(|a, b| a & b).unwrap_or_default()
    }

    /// What a parameter is safe from whenever its function gives this answer.
    fn verdict(&mut self, callee: Callee, at: usize, answer: bool) -> Kinds {
        let routine = self.network.program.routine(callee);
        let (unit, function) = (routine.unit, routine.function);
        let passed = unit.ssa.verdicts.get(&(routine.frame.parameter(at), answer));
        let passed = passed.filter(|_| at < function.parameters.len());
        let kinds = passed.map_or(Kinds::NONE, |value| self.passed(unit, *value));
        // Such a helper mostly tests each key in a loop, which leaves the whole list untested.
        let is_about_keys = function.nodes.len() < 200
            && function.returns.iter().all(|it| !matches!(unit.module.node(*it), Node::Name(_)))
            && function
                .nodes
                .clone()
                .any(|node| self.network.text(unit.place(node)) == Some(PROTOTYPE));
        kinds | Kinds::from(Kind::Pollution).when(is_about_keys)
    }

    /// What all the ways to a value have made it safe from.
    fn passed(&mut self, unit: &'g Unit<'g>, local: u32) -> Kinds {
        let value = unit.value(local);
        let definition = unit.ssa.extra(unit.ssa.resolve(local)).map(|extra| &extra.definition);
        let (Some(definition), true) = (definition, self.depth < MOST_DEPTH) else {
            return Kinds::NONE;
        };
        if let Some(known) = self.passed.get(&value) {
            return *known;
        }
        self.passed.insert(value, Kinds::NONE);
        self.depth += 1;
        let kinds = match definition {
            Definition::Checked { value: inner, .. } => {
                self.of_check(value) | self.passed(unit, *inner)
            }
            Definition::Any(all) => {
                all.iter().fold(Kinds::ALL, |kinds, it| kinds & self.passed(unit, *it))
            }
            Definition::Given(_) => Kinds::NONE,
        };
        self.depth -= 1;
        self.passed.insert(value, kinds);
        kinds
    }

    /// What is known of a library's function outranks what a name suggests.
    fn effect(&mut self, call: &Call<'g>) -> Effect {
        let is_python = call.unit.module.is_python;
        let language = self.network.libraries.language(is_python);
        let named = *self
            .names
            .entry((call.name, is_python))
            .or_insert_with(|| language.effect_of(call.name));
        let apis =
            || self.network.apis(call.callee).filter(|api| !(api.is_guess && call.is_followed));
        let cleans = apis().filter_map(|api| api.effect.cleans).reduce(|a, b| a | b);
        let guards = [0, 1]
            .map(|side| apis().fold(named.guards[side], |all, api| all | api.effect.guards[side]));
        Effect { cleans: cleans.or(named.cleans), guards }
    }

    /// What a call's result is safe from, whatever it was given.
    pub fn of_call(&mut self, id: CallId) -> Kinds {
        if let Some(known) = self.calls[id as usize] {
            return known;
        }
        let call = &self.network.calls[id as usize];
        let is_named = self.sanitisers.iter().any(|it| it.rsplit('.').next() == Some(call.name));
        let is_number = |at| {
            matches!(
                call.at(at).and_then(|it| self.network.program.node(it)),
                Some((_, Node::Number(0.0..)))
            )
        };
        let own = match (call.name, call.at(0)) {
            ("replace" | "replaceAll" | "sub", Some(_)) => self.replaces(call),
            ("slice" | "substring" | "substr", _) => Kinds::from(Kind::Redos).when(is_number(1)),
            ("filter", Some(callback)) => self.of_callback(callback, true),
            _ => Kinds::NONE,
        };
        let kinds = own | Kinds::ALL.when(is_named) | self.effect(call).cleans.unwrap_or_default();
        self.calls[id as usize] = Some(kinds);
        kinds
    }

    fn replaces(&self, call: &Call) -> Kinds {
        let (network, is_python) = (self.network, call.unit.module.is_python);
        let is_module = matches!(call.qualifier(), "re" | "regex");
        let (pattern, filling) = match call.name == "sub" && !is_module {
            true => (call.receiver, call.at(0)),
            false => (call.at(0), call.at(1)),
        };
        let Some(pattern) = pattern else { return Kinds::NONE };
        let kinds = match network.text(pattern).filter(|_| !is_module) {
            Some(text) if text.chars().count() == 1 && (is_python || call.name == "replaceAll") => {
                removing("", Letters::of(text))
            }
            _ => {
                let worth = |(source, flags): (String, String)| {
                    let parsed = Pattern::parse(&source, &flags, Anchors::Nowhere, is_python);
                    let caught = parsed.filter(|_| flags.contains('g')).map(|it| it.caught());
                    removing(&source, caught.unwrap_or(Letters::of("")))
                };
                let all = network.patterns(pattern, is_module.then_some(call));
                all.into_iter().map(worth).reduce(|a, b| a & b).unwrap_or_default()
            }
        };
        // Turning one separator into another takes nothing away.
        let filling = filling.and_then(|it| network.text(it));
        if filling.is_none_or(|text| text.contains(['/', '\\'])) {
            kinds.without(Kind::Path)
        } else {
            kinds
        }
    }
}

/// What is gained by refusing or replacing the matches of a pattern that catches these letters.
fn removing(source: &str, caught: Letters) -> Kinds {
    let by_letter: Kinds =
        LETTERS.iter().filter(|it| caught.meets(Letters::of(it.2))).map(|it| it.0).collect();
    by_letter
        | Kinds::from(Kind::Redos)
            .when(caught.meets(Letters::of("(")) && caught.meets(Letters::of("*")))
        | Kinds::from(Kind::Path).when(source.contains("\\.\\.") || source.contains("\\.{2"))
        | Kinds::from(Kind::Pollution).when(source.contains(PROTOTYPE))
        | Kinds::from(Kind::Redirect).when(source.starts_with("^\\/+") || source.starts_with("^/+"))
}

fn is_parameter(unit: &Unit, node: NodeId) -> bool {
    let root = unit.ssa.extra(unit.ssa.root(node));
    root.is_some_and(|extra| matches!(extra.definition, Definition::Given(_)))
}

/// Whether nothing that follows this start of an address can change its host.
pub fn fixes_host(start: &str) -> bool {
    let authority =
        start.split_once("//").filter(|(scheme, _)| scheme.is_empty() || scheme.ends_with(':'));
    match authority {
        Some((_, rest)) => rest.trim_start_matches('/').contains(['/', '?', '#']),
        None => !matches!(start, "" | "/" | "http" | "https") && !start.ends_with(':'),
    }
}
